hifive1_RAM_KIB := 16
hifive1_DRIVERS := plic sifive_uart
