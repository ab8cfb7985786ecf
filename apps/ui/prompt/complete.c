// Tab completion: a command first, then labels, registers and mnemonics.
#include "apps/session/session.h"
#include "apps/session/source.h"
#include "apps/ui/commands.h"
#include "apps/ui/prompt/line.h"

#include <string.h>

enum { MOST_LISTED = 60 };

typedef struct Completion {
    const char *prefix;
    size_t prefix_length;
    const char *common; // what all the matches start with
    size_t common_length;
    size_t matches;
    bool listing;
} Completion;

static void offer(Completion *completion, const char *name, size_t length) {
    if (length < completion->prefix_length ||
        memcmp(name, completion->prefix, completion->prefix_length) != 0)
        return;
    if (completion->matches++ == 0) {
        completion->common = name;
        completion->common_length = length;
    }
    size_t same = 0;
    while (same < length && same < completion->common_length &&
           name[same] == completion->common[same])
        same++;
    completion->common_length = same;
    if (completion->listing && completion->matches <= MOST_LISTED)
        printf("%.*s  ", (int)length, name);
}

static void offer_commands(Completion *completion) {
    EACH_COMMAND(command) {
        if (command->group != GROUP_HOST)
            offer(completion, command->name, strlen(command->name));
    }
}

static void offer_operands(Completion *completion) {
    const Program *program = session_current_program();
    SymbolInfo symbol;
    for (const Symbol *cursor = NULL; program && program_next_symbol(program, &cursor, &symbol);)
        offer(completion, symbol.name, symbol.length);
    for (size_t i = 0; i < REG_COUNT; i++)
        offer(completion, isa_register_names[i], strlen(isa_register_names[i]));
}

static void offer_mnemonics(Completion *completion) {
    const char *mnemonic;
    for (size_t cursor = 0; (mnemonic = asm_next_mnemonic(&cursor));)
        offer(completion, mnemonic, strlen(mnemonic));
}

// `command` is the line's command if the word is one of its arguments, else NULL.
static void offer_all(Completion *completion, const Command *command, bool first_argument) {
    completion->matches = 0;
    bool is_help = command && strcmp(command->name, "help") == 0;
    if (!command || is_help)
        offer_commands(completion);
    if (!command)
        return;
    if (is_help || (first_argument && strstr(command->arguments, "INSTRUCTION")))
        offer_mnemonics(completion);
    else
        offer_operands(completion);
}

bool line_complete(LineEditor *editor) {
    const char *line = editor->line + (editor->line[0] == ':');
    const char *end = editor->line + editor->cursor, *word = end;
    while (word > line && !strchr(" ,(+-*=", word[-1]))
        word--;
    size_t first_length = command_word_length(line);
    const Command *command = word > line ? command_find(line, first_length) : NULL;
    if (end <= line || (word > line && !command) ||
        (line == editor->line && source_claims_word(line, first_length)))
        return false;

    Completion completion = {.prefix = word, .prefix_length = (size_t)(end - word)};
    bool first_argument = word == line + first_length + 1;
    offer_all(&completion, command, first_argument);
    for (size_t i = completion.prefix_length; i < completion.common_length; i++)
        line_insert(editor, completion.common[i]);
    if (completion.matches == 1) {
        line_insert(editor, ' ');
    } else if (completion.matches > 1 && completion.common_length == completion.prefix_length) {
        putchar('\n');
        completion.listing = true;
        offer_all(&completion, command, first_argument);
        puts(completion.matches > MOST_LISTED ? "..." : "");
        line_redraw(editor);
    }
    return command || completion.matches != 0;
}
