# The services in which Ripes differs from RARS, written as Ripes programs are.
# Prints: 3.14159 0b00000000000000000000000000000110 3 0
.data:
pi:	.word	0x40490fdb
gap:	.zero	4

.text
	la a1 pi
	lw a0 0 a1
	li a7 2
	jal show
	li a0 6
	li a7 35
	jal show
	li a7 31		# cycles, twice
	ecall
	mv s0 a0
	nop
	ecall
	sub a0 a0 s0
	li a7 1
	jal show
	li a0 0x10050000	# brk
	li a7 214
	ecall
	li a7 1
	ecall
	li a7 10
	ecall

show:	ecall
	li a0 32
	li a7 11
	ecall
	ret
