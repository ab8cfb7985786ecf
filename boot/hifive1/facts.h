// The HiFive1, whose 16 KiB of RAM rule out much. kernel/facts.h explains each fact.
#pragma once

#define BOARD_RAM_KIB 16
#define BOARD_CHIP "hifive1"

#define BOARD_HAS_TRANSLATOR 0
#define BOARD_HAS_PROCESSES 0
#define BOARD_HAS_FILE_STORE 0
#define BOARD_HAS_FULL_C_LIBRARY 0
#define BOARD_HAS_SOURCE_COPY 0
#define BOARD_HAS_LINE_INDEX 0
#define BOARD_HAS_EDITOR 0
#define BOARD_HAS_REGISTER_NAMES 0
#define BOARD_HAS_PERIPHERALS 1
#define BOARD_HAS_PMP 1
#define BOARD_HAS_INTERRUPTS 1
#define BOARD_HAS_FPU 0

#define BOARD_CODE_PAGE_BYTES 4
#define BOARD_TRANSLATION_COST 512
