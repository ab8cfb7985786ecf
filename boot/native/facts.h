// The firmware as a program of the host or of a web page. kernel/facts.h explains each fact.
#pragma once

// WebAssembly asks for less, and so do the fuzzers, to bring the limits within their reach.
#ifndef BOARD_RAM_KIB
#define BOARD_RAM_KIB 524288
#endif
#define BOARD_CHIP ""

#define BOARD_HAS_TRANSLATOR 0
#define BOARD_HAS_PROCESSES 1
#define BOARD_HAS_FILE_STORE 1
#define BOARD_HAS_FULL_C_LIBRARY 1
#define BOARD_HAS_SOURCE_COPY 1
#define BOARD_HAS_LINE_INDEX 1
#define BOARD_HAS_REGISTER_NAMES 1
#define BOARD_HAS_OTHER_CHIPS 1
#define BOARD_HAS_FRAME_BUFFERS 1
#define BOARD_HAS_DEBUG_INFO 1
#define BOARD_HAS_HEAP_CHECKS 1
#define BOARD_HAS_CHECKPOINTS 1
#define BOARD_HAS_PERIPHERALS 0
#define BOARD_HAS_PMP 0
#define BOARD_HAS_INTERRUPTS 0
#define BOARD_HAS_FPU 0
#define BOARD_HAS_HOST_FLOATS 1
#define BOARD_HAS_MISALIGNED 1
#define BOARD_HAS_ORC_B 0

#define BOARD_CODE_PAGE_BYTES 4
#define BOARD_FAVOURS_SIZE 0
#define BOARD_WIDE_CRC 0
#define BOARD_TRANSLATION_COST 512
