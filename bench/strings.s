# Pointers into the stack: the same string functions serve a buffer there and one in .data.
	.data
text:	.string	"the quick brown fox jumps over the lazy dog"
copy:	.space	64
	.text
main:	addi	sp, sp, -64
	li	s0, 15000
	li	s1, 0
round:	mv	a0, sp
	la	a1, text
	jal	strcpy
	mv	a0, sp
	jal	reverse
	la	a0, copy
	mv	a1, sp
	jal	strcpy
	la	a0, copy
	jal	reverse
	lbu	t0, copy
	add	s1, s1, t0
	addi	s0, s0, -1
	bnez	s0, round
	mv	a0, s1
	li	a7, 1
	ecall
	li	a7, 10
	ecall
strcpy:	lbu	t0, 0(a1)
	sb	t0, 0(a0)
	addi	a0, a0, 1
	addi	a1, a1, 1
	bnez	t0, strcpy
	ret
reverse: mv	a1, a0
measure: lbu	t0, 0(a1)
	addi	a1, a1, 1
	bnez	t0, measure
	addi	a1, a1, -2
swap:	lbu	t0, 0(a0)
	lbu	t1, 0(a1)
	sb	t1, 0(a0)
	sb	t0, 0(a1)
	addi	a0, a0, 1
	addi	a1, a1, -1
	bltu	a0, a1, swap
	ret
