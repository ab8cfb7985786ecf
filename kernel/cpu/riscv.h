// The machine-mode registers, for C and for assembly.
#pragma once

#define MSTATUS_MIE 0x8
#define MSTATUS_MPIE 0x80
#define MSTATUS_MPP 0x1800
#define MSTATUS_FS 0x6000

#define MIE_TIMER 0x80
#define MIE_EXTERNAL 0x800

#define CAUSE_STORE_ACCESS 7
#define CAUSE_TIMER_INTERRUPT 0x80000007

// What a word of the stack holds until it is first used.
#define STACK_PAINT 0x57ac57ac

#define CSR_READ(name)                                                                             \
    ({                                                                                             \
        uint32_t value_;                                                                           \
        __asm__ volatile("csrr %0, " #name : "=r"(value_));                                        \
        value_;                                                                                    \
    })
#define CSR_WRITE(name, value) __asm__ volatile("csrw " #name ", %0" ::"rK"(value) : "memory")
#define CSR_SET(name, bits) __asm__ volatile("csrs " #name ", %0" ::"rK"(bits) : "memory")
#define CSR_CLEAR(name, bits) __asm__ volatile("csrc " #name ", %0" ::"rK"(bits) : "memory")
