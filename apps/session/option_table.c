// The options, as the prompt and the host command both list them.
#include "apps/session/option_table.h"

#include <string.h>
#include <strings.h>

const OptionRow option_table[OPTION_ROWS] = {
    [OPTION_MACHINE] = {"machine",
                        "auto|rars|venus|ripes|fpgrars|linux|virt|hifive1|pico2|de1soc|jim|wisc",
                        "what the program was written for", FLAG_ASSEMBLING},
    [OPTION_DIALECT] = {"dialect", "standard|gnu|venus|ripes|fpgrars|jim|wisc",
                        "the source language", FLAG_ASSEMBLING},
    [OPTION_ENTRY] = {"entry", "LABEL", "start there", FLAG_ASSEMBLING},
    [OPTION_RARS_ENTRY] = {"rars-entry", "off|on", "start at the first instruction", FLAG_NONE},
    [OPTION_DRIVERS] = {"drivers", "N", "the first N files hold the entry", FLAG_NONE},
    [OPTION_DEFINE] = {"define", "NAME=TEXT", "replace NAME in the source; alone, forget all",
                       FLAG_NONE},
    [OPTION_LIBC] = {"libc", "off|on", "link the C library with any source", FLAG_ASSEMBLING},
    [OPTION_PSEUDO] = {"pseudo", "on|off", "accept pseudo-instructions", FLAG_ASSEMBLING},
    [OPTION_MAP] = {"map", "default|data-at-zero|text-at-zero|jim|venus-guarded", "the memory map",
                    FLAG_ASSEMBLING},
    [OPTION_LISTING] = {"listing", "off|on", "keep what a KMD file needs", FLAG_NONE},
    [OPTION_ENGINE] = {"engine", "translate|interpret", "what runs the guest", FLAG_RUNNING},
    [OPTION_SERVICES] = {"services", "auto|rars|venus|ripes|fpgrars|linux",
                         "whose ecall convention", FLAG_RUNNING},
    [OPTION_SMC] = {"smc", "off|on", "let the program write its text", FLAG_RUNNING},
    [OPTION_EBREAK] = {"ebreak", "pass|stop", "when there is no prompt", FLAG_NONE},
    [OPTION_MAX_STEPS] = {"max-steps", "N", "stop after N instructions; 0 never does",
                          FLAG_RUNNING},
    [OPTION_TIMEOUT] = {"timeout", "MILLISECONDS", "stop after that long; 0 never does", FLAG_NONE},
    [OPTION_TIMEOUT_COUNTS] = {"timeout-counts", "all|waiting",
                               "which time counts towards the timeout", FLAG_NONE},
    [OPTION_MAX_OUTPUT] = {"max-output", "N", "stop after N bytes of output; 0 never does",
                           FLAG_RUNNING},
    [OPTION_FLOW] = {"flow", "auto|on|off", "send XON and XOFF", FLAG_NONE},
    [OPTION_COUNT] = {"count", "off|on", "count the firmware's own instructions", FLAG_NONE},
    [OPTION_QUIET] = {"quiet", "off|on", "say nothing when the program exits", FLAG_NONE},
    [OPTION_CALENDAR] = {"calendar", "MILLISECONDS", "the time now, since 1970", FLAG_NONE},
    [OPTION_INPUT] = {"input", "pipe|terminal", "what the host's input is", FLAG_NONE},
};

int option_choice(const char *choices, const char *word) {
    for (int index = 0; *choices; index++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && strncasecmp(choices, word, length) == 0)
            return index;
        choices += length + (choices[length] != '\0');
    }
    return -1;
}
