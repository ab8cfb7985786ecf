        .include "services.s"
        .macro  say (%text)
        .data
text:   .string %text
        .text
        la      a0, text
        service 4
        .end_macro

        .macro  show %register
        mv      a0, %register
        service 1
        say     "\n"
        .end_macro

        .macro  show (%text, %register)
        say     (%text)
        show    (%register)
        .end_macro

        .macro  twice ($register)
        li      t5, 2
again:  show    $register
        addi    t5, t5, -1
        bnez    t5, again
        .end_macro

        .macro  address %label
        la      a0, %label
        service 34
        say     "\n"
        .end_macro
