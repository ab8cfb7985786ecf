# Linked after gnu.s: it has labels of the same names, and replaces a weak one.
        .globl  replaced
        .data
        .byte   1
        .balign 16
table:  .word   shared, table
        .text
f1:     la      a0, table
replaced:
        j       f1
