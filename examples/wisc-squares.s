# WISC: prints the squares from 5 down to 1, by a function that keeps a register on the stack.
        .dialect wisc
        .data
title:  .asciiz "squares:"

        .text
main:   li      $sp, 0xFFFF
        la      $t0, title
letter: ld+     $t1, $t0
        beqz    $t1, numbers
        wrch    $t1
        j       letter

numbers: li     $t0, 5
again:  li      $t1, 32
        wrch    $t1
        jal     square
        wrint   $v0
        bdne    $t0, again
        li      $t1, 10
        wrch    $t1
        trap

# $v0 = $t0 * $t0
square: sub     $sp, $sp, 1
        st      $t0, 0($sp)
        move    $t1, $t0
        li      $v0, 0
times:  add     $v0, $v0, $t1
        bdne    $t0, times
        ld      $t0, 0($sp)
        add     $sp, $sp, 1
        ret
