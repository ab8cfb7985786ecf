# Snake on a bitmap of 16 by 16 units. Steer with w, a, s and d; q gives up.
#   rvbox run --bitmap-size 16x16 examples/snake.s
# At the prompt, type `bitmap size 16x16` before `run`.

        .eqv    KEYBOARD 0xffff0000
        .eqv    WALL     0x505050
        .eqv    SNAKE    0x30d030
        .eqv    FOOD     0xff3030
        .eqv    FRAME_MS 200

        .data
screen: .space  1024                      # the picture is the game's only map
body:   .space  256                       # a ring of the cells that the snake covers
keys:   .byte   'w', -16, 's', 16, 'a', -1, 'd', 1, 0
score:  .string "score "

        .text
main:   la      s0, screen
        la      s1, body
        li      s2, 0                     # the head's place in the ring
        li      s3, 0                     # the tail's
        li      s4, 0x84                  # the head's cell: 16 * row + column
        li      s5, 1                     # the step to the next cell
        li      s6, 0x88                  # the food's cell
        li      s7, 0                     # the score
        sb      s4, 0(s1)

        li      t0, 0
        li      t1, WALL
walls:  slli    t2, t0, 2
        add     t2, t2, s0
        sw      t1, 0(t2)                 # top
        sw      t1, 960(t2)               # bottom
        slli    t2, t0, 6
        add     t2, t2, s0
        sw      t1, 0(t2)                 # left
        sw      t1, 60(t2)                # right
        addi    t0, t0, 1
        li      t2, 16
        blt     t0, t2, walls
        mv      a0, s6
        li      a1, FOOD
        jal     paint

frame:  li      a0, FRAME_MS
        li      a7, 32
        ecall
        jal     steer
        add     s4, s4, s5
        mv      a0, s4
        li      a1, SNAKE
        jal     paint
        addi    s2, s2, 1
        andi    s2, s2, 255
        add     t0, s1, s2
        sb      s4, 0(t0)
        beq     s4, s6, eat
        bnez    a0, over                  # a wall, or the snake itself
        add     t0, s1, s3
        lbu     a0, 0(t0)
        li      a1, 0
        jal     paint
        addi    s3, s3, 1
        andi    s3, s3, 255
        j       frame

eat:    addi    s7, s7, 1
        li      t0, 195
        beq     s7, t0, over              # no cell is left
place:  li      t0, 77                    # this sequence visits all 256 cells
        mul     s6, s6, t0
        addi    s6, s6, 51
        andi    s6, s6, 255
        slli    t0, s6, 2
        add     t0, t0, s0
        lw      t1, 0(t0)
        bnez    t1, place
        li      t1, FOOD
        sw      t1, 0(t0)
        j       frame

over:   la      a0, score
        li      a7, 4
        ecall
        mv      a0, s7
        li      a7, 1
        ecall
        li      a0, '\n'
        li      a7, 11
        ecall
        li      a7, 10
        ecall

# Colours cell a0 with a1, and returns its old colour.
paint:  slli    t0, a0, 2
        add     t0, t0, s0
        lw      a0, 0(t0)
        sw      a1, 0(t0)
        ret

# Reads a key, if there is one, and sets s5 from it.
steer:  li      t0, KEYBOARD
        lw      t1, 0(t0)
        beqz    t1, steered
        lw      t1, 4(t0)
        li      t0, 'q'
        beq     t1, t0, over
        la      t0, keys
find:   lb      t2, 0(t0)
        beqz    t2, steered
        addi    t0, t0, 2
        bne     t2, t1, find
        lb      s5, -1(t0)
steered:
        ret
