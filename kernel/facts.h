// What the board being built for states about itself, from boot/<board>/facts.h.
//
// Every fact is defined on every board, so use them in a plain `if`: the code behind a 0 is still
// checked by the compiler, and is then left out of the image.
//
//   BOARD_RAM_KIB              chooses the sizes in kernel/limits.h, and nothing else
//   BOARD_CHIP                 the name of the machine whose peripherals are real here, or ""
//
// Features, each 0 or 1:
//   BOARD_HAS_TRANSLATOR       hot guest code is turned into the board's own instructions, which
//                              must include Zba, Zbb and Zbs
//   BOARD_HAS_PROCESSES        fork, exec and background jobs
//   BOARD_HAS_FILE_STORE       files are kept in flash
//   BOARD_HAS_FULL_C_LIBRARY   all of the guests' C library; otherwise printf and a few of its kin
//   BOARD_HAS_SOURCE_COPY      a second copy of the text fits: another pass over a paste, and undo
//   BOARD_HAS_LINE_INDEX       kept text is indexed by line; otherwise it is short enough to search
//   BOARD_HAS_REGISTER_NAMES   the datasheet names of peripheral registers and their fields
//   BOARD_HAS_OTHER_CHIPS      the machines virt, pico2 and de1soc, with their peripherals' models
//   BOARD_HAS_FRAME_BUFFERS    machines whose display alone needs tens of KiB, such as fpgrars
//   BOARD_HAS_DEBUG_INFO       C source lines, from .loc or DWARF
//   BOARD_HAS_HEAP_CHECKS      `check` follows the blocks of malloc
//   BOARD_HAS_CHECKPOINTS      `back` may be served from snapshots of the guest
//   BOARD_HAS_PERIPHERALS      there is a BOARD_CHIP; see kernel/peripheral.h
//   BOARD_HAS_PMP              the CPU keeps the sandbox from the kernel's memory: the second wall
//   BOARD_HAS_INTERRUPTS       a timer sets Sandbox.preempt. Without one, an engine must end its
//   own
//                              time slice, after about a million guest instructions at most
//   BOARD_HAS_FPU              the CPU has F and D. Only translated code uses them, so the kernel
//                              never saves their registers
//   BOARD_HAS_HOST_FLOATS      C's float and double are IEEE 754 in hardware
//   BOARD_HAS_ORC_B            generated code may use orc.b, which rp2350js gets wrong
//   BOARD_HAS_MISALIGNED       the CPU loads and stores at any address
//
// Tuning:
//   BOARD_CODE_PAGE_BYTES      QEMU is slow to jump between pages of this size, and to write to one
//                              that holds code. 4 where pages do not matter.
//   BOARD_FAVOURS_SIZE         1 to leave out code that is only a quicker way to the same result
//   BOARD_WIDE_CRC             1 if 512 KiB of tables pay for themselves by saving instructions, as
//                              they do under an emulator
//   BOARD_TRANSLATION_COST     guest instructions interpreted in the time it takes to translate one
//
// Facts known only at boot, such as Board.slow_below, are in kernel/board.h.
#pragma once

// The build names the header of a board. Anything else is compiled for the developer's computer.
#ifndef BOARD_FACTS
#define BOARD_FACTS "boot/native/facts.h"
#endif
#include BOARD_FACTS
