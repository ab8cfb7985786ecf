hifive1_DRIVERS := plic sifive_uart
