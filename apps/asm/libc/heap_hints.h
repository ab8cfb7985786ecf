// How the guest's malloc tells an observer about its blocks. It executes instructions that write
// x0, which RISC-V reserves as hints and every processor ignores.
//
//   sltu  x0, rs1, rs2    a block of x[rs2] bytes was allocated at x[rs1]
//   slt   x0, rs1, x0     the block at x[rs1] is about to be freed
//   sltiu x0, x0, 1       the allocator starts using the headers between the blocks
//   sltiu x0, x0, 2       it has finished
#pragma once

#define HEAP_HINT_MASK 0xfe007fffu // leaves out rs1 and rs2, for the next two
#define HEAP_HINT_ALLOCATED 0x00003033u
#define HEAP_HINT_FREEING 0x00002033u
#define HEAP_HINT_ENTER 0x00103013u
#define HEAP_HINT_LEAVE 0x00203013u
