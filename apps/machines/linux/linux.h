// Where the linux machine's mmap finds memory.
#pragma once

#define MAPPED_BASE 0x40000000u
#define MAPPED_SIZE 0x30000000u
