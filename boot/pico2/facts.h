// The Raspberry Pi Pico 2. kernel/facts.h explains each fact.
#pragma once

#define BOARD_RAM_KIB 520

#define BOARD_HAS_TRANSLATOR 1
#define BOARD_HAS_PROCESSES 1
#define BOARD_HAS_FILE_STORE 1
#define BOARD_HAS_C_LIBRARY 1
#define BOARD_HAS_SOURCE_COPY 1
#define BOARD_HAS_LINE_INDEX 1
#define BOARD_HAS_EDITOR 1
#define BOARD_HAS_REGISTER_NAMES 1
#define BOARD_HAS_PMP 1
#define BOARD_HAS_FPU 0

#define BOARD_CODE_PAGE_BYTES 4
#define BOARD_TRANSLATION_COST 512
