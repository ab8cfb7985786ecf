// The environment that riscv-tests programs expect, on rvbox's services. A test prints "pass", or
// the number of the case that failed.
#pragma once

// clang-format off
#define TESTNUM gp

#define RVTEST_RV32U
#define RVTEST_RV32UF

#define RVTEST_CODE_BEGIN .text; .globl _start; _start: li TESTNUM, 0;
#define RVTEST_CODE_END
#define RVTEST_DATA_BEGIN .align 4;
#define RVTEST_DATA_END

#define RVTEST_PUT(character) li a0, character; li a7, 11; ecall;
#define RVTEST_EXIT(status) li a0, status; li a7, 93; ecall;

#define RVTEST_PASS RVTEST_PUT('p') RVTEST_PUT('a') RVTEST_PUT('s') RVTEST_PUT('s') RVTEST_EXIT(0)
#define RVTEST_FAIL mv a0, TESTNUM; li a7, 1; ecall; RVTEST_EXIT(1)
// clang-format on
