# Runs the cases of test_fpu.py from standard input, on Linux and on rvbox alike. The test appends
# `stubs`: one instruction and a `ret` each, from fa1, fa2, fa3 or a1 to fa0 or a0.
#   in:  word (unused here), stub << 3 | frm, then three 64-bit operands
#   out: fa0, a0, fflags
	.data
	.align	3
case:	.space	32
result:	.space	16

	.text
	.globl	_start
_start:	la	s0, case
next:	li	s1, 0
fill:	li	a0, 0
	add	a1, s0, s1
	li	a2, 32
	sub	a2, a2, s1
	li	a7, 63
	ecall
	blez	a0, done
	add	s1, s1, a0
	bne	a0, a2, fill

	lw	t0, 4(s0)
	andi	t1, t0, 7
	fsrm	t1
	csrwi	fflags, 0
	andi	t0, t0, -8
	la	t1, stubs
	add	t0, t0, t1
	fld	fa1, 8(s0)
	fld	fa2, 16(s0)
	fld	fa3, 24(s0)
	lw	a1, 8(s0)
	li	a0, 0
	fcvt.d.w fa0, zero
	jalr	t0

	fsd	fa0, 32(s0)
	sw	a0, 40(s0)
	frflags	t0
	sw	t0, 44(s0)
	li	a0, 1
	addi	a1, s0, 32
	li	a2, 16
	li	a7, 64
	ecall
	j	next

done:	li	a0, 0
	li	a7, 93
	ecall
