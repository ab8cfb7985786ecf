// --help, the man page and shell completion, from the tables of subcommands and options.
#include "tools/subcommands.h"

#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 26 };

void help_overview(FILE *out) {
    fputs("Usage: rvbox SUBCOMMAND [OPTION...] ...\n"
          "A RISC-V assembly lab that runs on a board, or on its emulator.\n\n",
          out);
    for (size_t i = 0; i < subcommand_count; i++)
        fprintf(out, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\n`rvbox SUBCOMMAND --help` lists its options; `rvbox --version` gives the version.\n",
          out);
}

static void print_option(const Option *option) {
    int width = printf("  --%s%s%s", option->name, option->value ? " " : "",
                       option->value ? option->value : "");
    if (width > HELP_COLUMN - 2) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void help_subcommand(const Subcommand *subcommand) {
    printf("Usage: rvbox %s [OPTION...]%s%s\n  %s\n\n", subcommand->name,
           *subcommand->operands ? " " : "", subcommand->operands, subcommand->summary);
    if (subcommand->details)
        printf("%s\n\n", subcommand->details);
    puts("Options:");
    EACH_OPTION(option, subcommand->use) {
        print_option(option);
    }
}

static void print_roff(const char *request, const char *text) {
    printf("%s\n\\&", request);
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
    }
    putchar('\n');
}

static void print_manual_section(const Subcommand *subcommand) {
    printf(".SS rvbox %s [OPTION...] %s\n", subcommand->name, subcommand->operands);
    print_roff(".PP", subcommand->summary);
    if (subcommand->details) {
        print_roff(".PP\n.nf", subcommand->details);
        puts(".fi");
    }
    EACH_OPTION(option, subcommand->use) {
        char *usage = string_of("--%s %s", option->name, option->value ? option->value : "");
        print_roff(".TP\n.B", usage);
        print_roff(".", option->help);
        free(usage);
    }
}

void help_manual(void) {
    puts(".TH RVBOX 1 \"\" \"rvbox " VERSION "\"\n"
         ".SH NAME\nrvbox \\- assemble, run, debug and grade RISC-V programs on a board\n"
         ".SH SYNOPSIS\n.B rvbox\n.I SUBCOMMAND\n[OPTION...] ...\n"
         ".SH DESCRIPTION\nrvbox is firmware that assembles RV32 programs and runs them in a "
         "sandbox.\nThis command starts it under an emulator, or talks to it on a real board, and "
         "serves it input and files.\nA program reaches files only below the working directory, "
         "the folders of its sources, and those named by \\-\\-allow.\n"
         ".SH SUBCOMMANDS");
    for (size_t i = 0; i < subcommand_count; i++)
        print_manual_section(&subcommands[i]);
    puts(".SH FILES\nThe firmware images are in\n.I ../share/rvbox\nand the manual in\n"
         ".IR ../share/doc/rvbox ,\nseen from the command's own folder.");
}

static void complete_word(Use use, const char *previous, const char *current) {
    const Option *option = strncmp(previous, "--", 2) ? NULL : option_find(previous + 2, use);
    const char *choices = option ? option_choices(option) : NULL;
    if (choices) {
        for (; *choices; choices++)
            putchar(*choices == '|' ? '\n' : *choices);
        putchar('\n');
    } else if (*current == '-') {
        EACH_OPTION(each, use) {
            printf("--%s\n", each->name);
        }
        puts("--help");
    }
}

void help_complete(const char *subcommand, const char *previous, const char *current) {
    for (size_t i = 0; i < subcommand_count; i++) {
        if (!*subcommand)
            puts(subcommands[i].name);
        else if (!strcmp(subcommands[i].name, subcommand))
            complete_word(subcommands[i].use, previous, current);
    }
}
