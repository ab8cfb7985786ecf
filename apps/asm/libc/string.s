# The small C library. A line "#> NAME..." starts a routine and lists what it defines; library.c
# assembles a routine only if the program or another routine needs one of those names.

#> memcpy memmove
memmove:
        bgeu    a1, a0, memcpy
        add     a1, a1, a2
        add     a2, a0, a2
1:      beq     a2, a0, 4f
        addi    a1, a1, -1
        addi    a2, a2, -1
        lbu     t1, 0(a1)
        sb      t1, 0(a2)
        j       1b
memcpy: mv      a3, a0
        add     a4, a0, a2
        or      t1, a0, a1
        andi    t1, t1, 3
        bnez    t1, 3f
        andi    a5, a4, -4
        beq     a3, a5, 3f
2:      lw      t1, 0(a1)
        sw      t1, 0(a3)
        addi    a1, a1, 4
        addi    a3, a3, 4
        bne     a3, a5, 2b
3:      beq     a3, a4, 4f
        lbu     t1, 0(a1)
        sb      t1, 0(a3)
        addi    a1, a1, 1
        addi    a3, a3, 1
        j       3b
4:      ret

#> memset
memset: mv      a3, a0
        add     a4, a0, a2
        andi    t1, a0, 3
        andi    a5, a4, -4
        bnez    t1, 2f
        beq     a3, a5, 2f
        andi    a1, a1, 255
        slli    t1, a1, 8
        or      a1, a1, t1
        slli    t1, a1, 16
        or      a1, a1, t1
1:      sw      a1, 0(a3)
        addi    a3, a3, 4
        bne     a3, a5, 1b
2:      beq     a3, a4, 3f
        sb      a1, 0(a3)
        addi    a3, a3, 1
        j       2b
3:      ret

#> memcmp bcmp
memcmp:
bcmp:   li      a3, 0
1:      beqz    a2, 2f
        lbu     a3, 0(a0)
        lbu     a4, 0(a1)
        addi    a0, a0, 1
        addi    a1, a1, 1
        addi    a2, a2, -1
        sub     a3, a3, a4
        beqz    a3, 1b
2:      mv      a0, a3
        ret

#> memchr
memchr: andi    a1, a1, 255
        add     a2, a0, a2
1:      beq     a0, a2, 2f
        lbu     a3, 0(a0)
        beq     a3, a1, 3f
        addi    a0, a0, 1
        j       1b
2:      li      a0, 0
3:      ret

#> strlen
strlen: addi    a1, a0, 1
1:      lbu     a2, 0(a0)
        addi    a0, a0, 1
        bnez    a2, 1b
        sub     a0, a0, a1
        ret

#> strcmp strncmp
strcmp: li      a2, -1
strncmp:
        li      a3, 0
1:      beqz    a2, 2f
        lbu     a3, 0(a0)
        lbu     a4, 0(a1)
        addi    a0, a0, 1
        addi    a1, a1, 1
        addi    a2, a2, -1
        sub     a3, a3, a4
        bnez    a3, 2f
        bnez    a4, 1b
2:      mv      a0, a3
        ret

#> strcpy strcat stpcpy
strcat: addi    a2, a0, -1
1:      addi    a2, a2, 1
        lbu     a3, 0(a2)
        bnez    a3, 1b
        j       2f
strcpy: mv      a2, a0
2:      lbu     a3, 0(a1)
        sb      a3, 0(a2)
        addi    a1, a1, 1
        addi    a2, a2, 1
        bnez    a3, 2b
        ret
stpcpy: mv      a4, ra
        jal     strcpy
        addi    a0, a2, -1
        mv      ra, a4
        ret

#> strncpy
strncpy:
        mv      a3, a0
        add     a2, a0, a2
1:      beq     a3, a2, 2f
        lbu     a4, 0(a1)
        sb      a4, 0(a3)
        snez    a4, a4
        add     a1, a1, a4
        addi    a3, a3, 1
        j       1b
2:      ret

#> strchr
strchr: andi    a1, a1, 255
1:      lbu     a2, 0(a0)
        beq     a2, a1, 2f
        addi    a0, a0, 1
        bnez    a2, 1b
        li      a0, 0
2:      ret

#> strrchr
strrchr:
        andi    a1, a1, 255
        mv      a3, a0
        li      a0, 0
1:      lbu     a2, 0(a3)
        bne     a2, a1, 2f
        mv      a0, a3
2:      addi    a3, a3, 1
        bnez    a2, 1b
        ret
