# Pointers all over the heap: 60,000 random keys go into a binary tree, a node from sbrk for each,
# and a recursive walk then adds up the nodes' depths.
	.data
root:	.word	0
	.text
main:	li	s0, 60000
	li	s1, 1
	li	s2, 1103515245
insert:	mul	s1, s1, s2
	addi	s1, s1, 1235
	la	t0, root
descend: lw	t1, 0(t0)
	beqz	t1, attach
	lw	t2, 0(t1)
	addi	t0, t1, 4
	blt	s1, t2, descend
	addi	t0, t1, 8
	j	descend
attach:	li	a0, 12
	li	a7, 9
	ecall
	sw	s1, 0(a0)
	sw	zero, 4(a0)
	sw	zero, 8(a0)
	sw	a0, 0(t0)
	addi	s0, s0, -1
	bnez	s0, insert
	li	s0, 10
	li	s1, 0
again:	lw	a0, root
	li	a1, 1
	jal	walk
	addi	s0, s0, -1
	bnez	s0, again
	mv	a0, s1
	li	a7, 1
	ecall
	li	a7, 10
	ecall
walk:	beqz	a0, return
	addi	sp, sp, -12
	sw	ra, 0(sp)
	sw	a0, 4(sp)
	add	s1, s1, a1
	addi	a1, a1, 1
	sw	a1, 8(sp)
	lw	a0, 4(a0)
	jal	walk
	lw	a0, 4(sp)
	lw	a1, 8(sp)
	lw	a0, 8(a0)
	jal	walk
	lw	ra, 0(sp)
	addi	sp, sp, 12
return:	ret
