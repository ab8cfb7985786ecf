// The table of subcommands, and the start of the host command.
#include "kernel/lib/bytes.h"
#include "kernel/protocol.h"
#include "tools/subcommands.h"
#include "tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

const Subcommand subcommands[] = {
    {"run", "FILE... [-- ARG...]", "assemble and run a program",
     "The program's standard input, output and error are the command's. The exit status is the\n"
     "program's own, or 122 for an assembly error, 123 for a fault, 124 for a limit, and 125 if\n"
     "rvbox itself failed.",
     FOR_RUN, subcommand_run},
    {"asm", "FILE... [-o OUT]", "assemble a program and write it out", NULL, FOR_ASM,
     subcommand_asm},
    {"console", "[FILE...] [-- ARG...]", "open the board's prompt, with FILE loaded",
     "Piped commands run in order, and then the console exits. At a terminal, Ctrl-D leaves.",
     FOR_CONSOLE, subcommand_console},
    {"gdb", "FILE... [-- ARG...]", "debug a program in GDB, with its symbols and source",
     "GDB starts attached, before the first instruction. The program uses GDB's console.", FOR_GDB,
     subcommand_gdb},
    {"gdbserver", "FILE... [-- ARG...]", "serve GDB's remote protocol for a program",
     "Without --listen it speaks on standard input and output. In GDB:\n"
     "  target extended-remote | rvbox gdbserver sum.s",
     FOR_GDBSERVER, subcommand_gdbserver},
    {"test", "CASES [PROGRAM|CLASS...]", "grade programs against expected results",
     "CASES is a folder of NAME.in, NAME.out and NAME.case files, or has one called cases. Each\n"
     "source file and each folder in a CLASS folder is a submission. With neither PROGRAM nor\n"
     "CLASS, the class is CASES/submissions, or else CASES itself. The exit status is 0 if all\n"
     "passed, 1 if not, and 125 if rvbox itself failed.\n\n"
     "A .case file, and the file `defaults` for all cases, holds KEY: VALUE lines.\n"
     "  Given:     stdin, args, file NAME, with, set PLACE, call, pins-in\n"
     "  Expected:  stdout, stderr, exit, status, REGISTER, memory ADDRESS, writes NAME, "
     "max-cycles,\n"
     "             pins, bitmap\n"
     "  Marking:   compare, convention, points, hidden, pins-tolerance\n"
     "  Options:   those below that concern assembling and running, as in `max-steps: 5000`",
     FOR_TEST, subcommand_test},
    {"rars", "ARG...", "take RARS's command line, in place of java -jar rars.jar",
     "ARG is a source file, or one of RARS's words:\n"
     "  a              only assemble                   p      assemble the file's whole folder\n"
     "  ae<n> se<n>    exit status after an error      np     refuse pseudo-instructions\n"
     "  <n>            stop after n steps              sm     start at a global main\n"
     "  ic             print the instruction count     smc    let the program write to its text\n"
     "  <register>     print it at the end             we     warnings are errors\n"
     "  <m>-<n>        print this memory at the end    me     messages go to standard error\n"
     "  hex dec ascii  how to print them               nc     no banner\n"
     "  b              leave out names and addresses   pa     the rest are the program's "
     "arguments\n"
     "  mc Default|CompactDataAtZero|CompactTextAtZero\n"
     "  dump .text|.data|<m>-<n> HexText|BinaryText|AsciiText|Binary|HEX|SegmentWindow FILE",
     FOR_RARS, subcommand_rars},
    {"venus", "FILE [ARG...]", "take Venus's command line, in place of java -jar venus.jar",
     "These flags of the jar may come anywhere, under their long names too:\n"
     "  -l A;B         assemble these files too    -it        the text may not be written\n"
     "  --def A=B;C=D  replace text in the source  -ahs       allow access past the heap\n"
     "  -ms N          step limit; -1 is none      -cc        check the calling convention\n"
     "  -wd DIR        work in this folder         -mc, -mcv  check malloc's blocks\n"
     "  -cf FILE       write coverage              -jcf FILE  the same as JSON\n"
     "  -d             only print the words        -n         only print the step count\n"
     "  -ur            all registers start as 0    -eoe       only an ecall ends it",
     FOR_VENUS, subcommand_venus},
    {"cp", "FILE :[NAME] | :NAME FILE", "copy a file to or from the board's flash",
     "A name after a colon is the board's. An emulated board keeps its files in --disk.", FOR_CP,
     subcommand_cp},
    {"flash", "", "write the firmware to a board",
     "A HiFive1 is written through OpenOCD. For a Pico 2, hold BOOTSEL while you plug it in.",
     FOR_FLASH, subcommand_flash},
    {"explain", "INSTRUCTION|WORD", "show how an instruction is encoded", NULL, FOR_EXPLAIN,
     subcommand_explain},
};

const size_t subcommand_count = COUNT_OF(subcommands);

const Subcommand *subcommand_find(const char *name) {
    for (size_t i = 0; i < subcommand_count; i++)
        if (!strcmp(subcommands[i].name, name))
            return &subcommands[i];
    if (is_source_name(name))
        die("a subcommand comes first, as in `rvbox run %s`", name);
    die("%s is not a subcommand; see `rvbox --help`", name);
}

static bool is_help(const char *word) {
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static bool asks_for_help(char **words) {
    for (; *words && strcmp(*words, "--") != 0 && strcmp(*words, "pa") != 0; words++)
        if (is_help(*words))
            return true;
    return false;
}

static void prepare_process(void) {
    // A closed standard descriptor must not become the link.
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    // A write that fails must give an error, and not end the process.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static int start(const Subcommand *subcommand, char **words) {
    static Settings settings;
    if (asks_for_help(words)) {
        help_subcommand(subcommand);
        return 0;
    }
    prepare_process();
    options_parse(subcommand->name, subcommand->use, words, &settings);
    return subcommand->run(&settings);
}

static int dispatch(int count, char **words) {
    if (count < 2) {
        help_overview(stderr);
        return STATUS_FAILED;
    }
    bool help = is_help(words[1]) || !strcmp(words[1], "help");
    if (help && count > 2)
        help_subcommand(subcommand_find(words[2]));
    else if (help)
        help_overview(stdout);
    else if (!strcmp(words[1], "--version"))
        puts("rvbox " VERSION);
    else if (!strcmp(words[1], "--manual"))
        help_manual();
    else if (!strcmp(words[1], "--complete") && count == 5)
        help_complete(words[2], words[3], words[4]);
    else
        return start(subcommand_find(words[1]), words + 2);
    return 0;
}

int main(int count, char **words) {
    invoked_as = words[0];
    int status = dispatch(count, words);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return errno == EPIPE ? 128 + SIGPIPE : complain("cannot write the output");
}
