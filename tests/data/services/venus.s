# Every Venus service, written as Venus programs are.
# Prints: -12 0 0x0000002A 8 3 2 0 0 3 4 -1 1 0 0 note 0 0 note 2 1
	.data
number:	.asciiz	"-12"
name:	.asciiz	"venus.txt"
note:	.asciiz	"note"

	.text
main:	addi a0 x0 5		# atoi
	la a1 number
	ecall
	jal show
	addi a0 x0 5		# no number
	la a1 note
	ecall
	jal show
	addi a0 x0 34
	addi a1 x0 42
	ecall
	jal space
	addi a0 x0 9		# sbrk, twice
	addi a1 x0 8
	ecall
	mv s0 a0
	addi a0 x0 9
	ecall
	sub a0 a0 s0
	jal show

	li a2 1			# write two items of two bytes
	jal open
	li a0 15
	la a2 note
	li a3 2
	li a4 2
	jal on_file
	li a0 18		# flush
	jal on_file
	li a0 16		# close
	jal on_file
	li a2 0
	jal open
	li a0 14		# read past the end
	mv a2 s0
	li a3 7
	jal on_file
	li a0 14		# and again
	jal on_file
	li a0 19		# at the end?
	jal on_file
	li a0 20		# failed?
	jal on_file
	li a0 16
	jal on_file
	mv a1 s0
	jal say

	li a1 8			# malloc, free, then calloc gives the same block, zeroed
	li a6 1
	jal heap
	mv s1 a0
	sw s1 0(s1)
	mv a1 s1
	li a6 4
	jal heap
	li a1 2
	li a2 4
	li a6 2
	jal heap
	sub a0 a0 s1
	jal show
	lw a0 0(s1)
	jal show
	lw t1 0(s0)		# realloc keeps the contents
	sw t1 0(s1)
	mv a1 s1
	li a2 100
	li a6 3
	jal heap
	mv a1 a0
	jal say
	li a1 4
	li a6 1
	jal heap
	mv s1 a0
	li a6 5			# blocks in use, before and after a free
	jal heap
	jal show
	mv a1 s1
	li a6 4
	jal heap
	li a6 5
	jal heap
	mv a1 a0
	li a0 1
	ecall
	li a0 17
	li a1 5
	ecall

heap:	li a0 0x3CC
	ecall
	ret
say:	li a0 4
	ecall
	j space
open:	li a0 13
	la a1 name
	ecall
	mv s2 a0
	j show
on_file: mv a1 s2
	ecall
show:	mv a1 a0
	li a0 1
	ecall
space:	li a0 11
	li a1 ' '
	ecall
	ret
