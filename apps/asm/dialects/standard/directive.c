// The table of directives, and those that concern symbols and files.
#include "apps/asm/dialects/standard/standard.h"

bool skip_rest(Assembler *as, int unused) {
    (void)unused;
    lex_from(&as->parser, skip_statement(as->parser.token.text.start));
    return true;
}

static Span rest_of_statement(Assembler *as) {
    const char *start = as->parser.token.text.start, *end = skip_statement(start);
    lex_from(&as->parser, end);
    return span_trimmed(start, end);
}

// Venus leaves the quotes out.
static bool quoted_text(Assembler *as, Span *text) {
    Parser *parser = &as->parser;
    if (!lex_more(parser) || parser->token.kind == TOKEN_STRAY)
        return parser_expected(parser, "a name in quotes");
    *text = parser->token.text;
    if (!lex_accept(parser, TOKEN_STRING))
        *text = rest_of_statement(as);
    else if (text->length < 2 || span_end(*text)[-1] != '"')
        return parser_fail(parser, *text, "the string has no closing quote");
    else
        *text = (Span){text->start + 1, text->length - 2};
    return true;
}

enum { FILE_AS_TEXT, FILE_AS_BYTES, FILE_AS_MODULE };

static bool include_directive(Assembler *as, int how) {
    Span name = {0};
    int64_t skipped = 0, count = UINT32_MAX;
    if (!quoted_text(as, &name))
        return false;
    if (how == FILE_AS_BYTES &&
        ((lex_more(&as->parser) && !parse_constant(&as->parser, 0, INT32_MAX, &skipped)) ||
         (lex_more(&as->parser) && !parse_constant(&as->parser, 0, INT32_MAX, &count))))
        return false;
    if (!parser_expect_end(&as->parser))
        return false;
    if (how == FILE_AS_MODULE)
        return asm_import(as, name);
    return how == FILE_AS_TEXT ? include_source(as, name) : include_bytes(as, name, skipped, count);
}

enum { BIND_GLOBAL, BIND_WEAK, BIND_LOCAL };

static bool declare_local(Assembler *as, Span name) {
    Symbol *symbol = symbol_enter(as, name, SPACE_VALUES);
    if (symbol)
        symbol->local = true;
    return symbol != NULL;
}

static bool binding_directive(Assembler *as, int binding) {
    Span name;
    do {
        if (!parser_name(&as->parser, &name) ||
            !(binding == BIND_LOCAL ? declare_local(as, name)
                                    : declare_global(as, name, binding == BIND_WEAK)))
            return false;
    } while (lex_more(&as->parser));
    return true;
}

static bool names_register(Parser *parser) {
    Span word = parser->token.text;
    return parser->token.kind == TOKEN_NAME && isa_find_register(word.start, word.length) >= 0 &&
           !parser_means(parser, MEANS_GNU) && !name_is_defined(parser, word);
}

static bool set_directive(Assembler *as, int variable) {
    Parser *parser = &as->parser;
    Span name;
    Value value;
    if (!parser_name(parser, &name))
        return false;
    if (as->section.rank == RANK_DISCARDED && *name.start == '.')
        return skip_rest(as, 0);
    if (!lex_more(parser) && !assembling_gnu(as)) {
        parser_warn(parser, name, "'%.*s' is given no value, so the line is ignored", SPAN(name));
        return true;
    }
    if (names_register(parser)) {
        lex_from(parser, name.start);
        return eqv_directive(as, 0);
    }
    return parse_expression(parser, &value) && define_symbol(as, name, &value, variable);
}

static bool message_directive(Assembler *as, int is_error) {
    Span text = {"the source asks for this error", 30};
    const char *start = as->parser.token.text.start;
    if (lex_more(&as->parser) && !quoted_text(as, &text))
        return false;
    Span where = lex_since(&as->parser, start);
    if (is_error)
        return parser_fail(&as->parser, where, "%.*s", (int)text.length, text.start);
    parser_warn(&as->parser, where, "%.*s", (int)text.length, text.start);
    return true;
}

// MIPS's `.end main` only closes a function.
static bool end_directive(Assembler *as, int unused) {
    as->file.ended = as->line.suspended = !lex_more(&as->parser) && assembling_gnu(as);
    return skip_rest(as, unused);
}

// clang-format off
const Directive directives[] = {
    {{".word"},        list_directive, LIST_WORD, 0},
    {{".half"},        list_directive, LIST_HALF, 0},
    {{".byte"},        list_directive, LIST_BYTE, 0},
    {{".dword"},       list_directive, LIST_DOUBLEWORD, 0},
    {{".float"},       list_directive, LIST_FLOAT, 0},
    {{".double"},      list_directive, LIST_DOUBLE, 0},
    {{".ascii"},       list_directive, LIST_ASCII, 0},
    {{".asciz"},       list_directive, LIST_ASCIZ, 0},
    {{".asciiz"},      list_directive, LIST_ASCIZ, 0},
    {{".string"},      list_directive, LIST_ASCIZ, 0},
    {{".short"},       list_directive, LIST_HALF, 0},
    {{".hword"},       list_directive, LIST_HALF, 0},
    {{".long"},        list_directive, LIST_WORD, 0},
    {{".int"},         list_directive, LIST_WORD, 0},
    {{".quad"},        list_directive, LIST_DOUBLEWORD, 0},
    {{".single"},      list_directive, LIST_FLOAT, 0},
    {{".2byte"},       list_directive, LIST_HALF | LIST_UNALIGNED, 0},
    {{".4byte"},       list_directive, LIST_WORD | LIST_UNALIGNED, 0},
    {{".8byte"},       list_directive, LIST_DOUBLEWORD | LIST_UNALIGNED, 0},
    {{".dc"},          list_directive, LIST_HALF | LIST_UNALIGNED, FOREIGN},
    {{".dc.b"},        list_directive, LIST_BYTE, FOREIGN},
    {{".dc.w"},        list_directive, LIST_HALF | LIST_UNALIGNED, FOREIGN},
    {{".dc.l"},        list_directive, LIST_WORD | LIST_UNALIGNED, FOREIGN},
    {{".dc.a"},        list_directive, LIST_WORD | LIST_UNALIGNED, FOREIGN},
    {{".dc.s"},        list_directive, LIST_FLOAT | LIST_UNALIGNED, FOREIGN},
    {{".dc.d"},        list_directive, LIST_DOUBLE | LIST_UNALIGNED, FOREIGN},
    {{".dcb"},        block_directive, LIST_HALF, FOREIGN},
    {{".dcb.b"},      block_directive, LIST_BYTE, FOREIGN},
    {{".dcb.w"},      block_directive, LIST_HALF, FOREIGN},
    {{".dcb.l"},      block_directive, LIST_WORD, FOREIGN},
    {{".dcb.s"},      block_directive, LIST_FLOAT, FOREIGN},
    {{".dcb.d"},      block_directive, LIST_DOUBLE, FOREIGN},
    {{".ds"},         block_directive, LIST_HALF, FOREIGN},
    {{".ds.b"},       block_directive, LIST_BYTE, FOREIGN},
    {{".ds.w"},       block_directive, LIST_HALF, FOREIGN},
    {{".ds.l"},       block_directive, LIST_WORD, FOREIGN},
    {{".ds.s"},       block_directive, LIST_FLOAT, FOREIGN},
    {{".ds.d"},       block_directive, LIST_DOUBLE, FOREIGN},
    {{".string8"},     wide_string_directive, 1, FOREIGN},
    {{".string16"},    wide_string_directive, 2, FOREIGN},
    {{".string32"},    wide_string_directive, 4, FOREIGN},
    {{".string64"},    wide_string_directive, 8, FOREIGN},
    {{".uleb128"},     leb128_directive, false, FOREIGN},
    {{".sleb128"},     leb128_directive, true, FOREIGN},
    {{".octa"},        octa_directive, 0, FOREIGN},
    {{".float16"},     float16_directive, 5, FOREIGN},
    {{".bfloat16"},    float16_directive, 8, FOREIGN},
    {{".insn"},        insn_directive, 0, FOREIGN},
    {{".nop"},         nop_directive, 0, FOREIGN},
    {{".space"},       space_directive, 0, 0},
    {{".zero"},        space_directive, 0, 0},
    {{".skip"},        space_directive, 0, FOREIGN},
    {{".fill"},        fill_directive, 0, 0},

    {{".text"},        text_directive, RANK_TEXT, ANYWHERE},
    {{".data"},        text_directive, RANK_DATA, ANYWHERE},
    {{".rodata"},      named_section_directive, RANK_NAMED_DATA, ANYWHERE},
    {{".bss"},         named_section_directive, RANK_BSS, ANYWHERE},
    {{".section"},     section_directive, false, ANYWHERE},
    {{".pushsection"}, section_directive, true, ANYWHERE | FOREIGN},
    {{".popsection"},  previous_directive, true, ANYWHERE},
    {{".previous"},    previous_directive, false, ANYWHERE},
    {{".align"},       align_directive, ALIGN_PLAIN, 0},
    {{".p2align"},     align_directive, ALIGN_POWER, FOREIGN},
    {{".balign"},      align_directive, ALIGN_BYTES, FOREIGN},
    {{".p2alignw"},    align_directive, ALIGN_POWER | FILL_HALVES, FOREIGN},
    {{".p2alignl"},    align_directive, ALIGN_POWER | FILL_WORDS, FOREIGN},
    {{".balignw"},     align_directive, ALIGN_BYTES | FILL_HALVES, FOREIGN},
    {{".balignl"},     align_directive, ALIGN_BYTES | FILL_WORDS, FOREIGN},
    {{".org"},         org_directive, 0, 0},
    {{".comm"},        common_directive, false, FOREIGN | ANYWHERE},
    {{".lcomm"},       common_directive, true, FOREIGN | ANYWHERE},
    {{".extern"},      extern_directive, 0, 0},

    {{".globl"},       binding_directive, BIND_GLOBAL, ANYWHERE},
    {{".global"},      binding_directive, BIND_GLOBAL, ANYWHERE},
    {{".weak"},        binding_directive, BIND_WEAK, FOREIGN | ANYWHERE},
    {{".local"},       binding_directive, BIND_LOCAL, FOREIGN | ANYWHERE},
    {{".eqv"},         eqv_directive, 0, 0},
    {{".equ"},         set_directive, true, ANYWHERE},
    {{".set"},         set_directive, true, ANYWHERE},
    {{".equiv"},       set_directive, false, ANYWHERE},

    {{".include"},     include_directive, FILE_AS_TEXT, 0},
    {{".incbin"},      include_directive, FILE_AS_BYTES, 0},
    {{".import"},      include_directive, FILE_AS_MODULE, 0},
    {{".dialect"},     dialect_directive, 0, 0},
    {{".error"},       message_directive, true, 0},
    {{".err"},         message_directive, true, 0},
    {{".warning"},     message_directive, false, 0},
    {{".end"},         end_directive, 0, 0},

    {{".macro"},       macro_directive, 0, 0},
    {{".end_macro"},   stray_end_directive, 0, 0},
    {{".endm"},        stray_end_directive, 0, 0},
    {{".endr"},        stray_end_directive, 0, 0},
    {{".exitm"},       exit_macro_directive, 0, 0},
    {{".purgem"},      purge_directive, 0, 0},
    {{".altmacro"},    altmacro_directive, true, FOREIGN},
    {{".noaltmacro"},  altmacro_directive, false, FOREIGN},
    {{".rept"},        repeat_directive, REPEAT_COUNT, FOREIGN},
    {{".irp"},         repeat_directive, REPEAT_LIST, FOREIGN},
    {{".irpc"},        repeat_directive, REPEAT_CHARACTERS, FOREIGN},

    {{".if"},          if_directive, IF_TRUE, CONDITIONAL},
    {{".ifne"},        if_directive, IF_TRUE, CONDITIONAL},
    {{".ifeq"},        if_directive, IF_TRUE | IF_NOT, CONDITIONAL},
    {{".iflt"},        if_directive, IF_BELOW, CONDITIONAL},
    {{".ifge"},        if_directive, IF_BELOW | IF_NOT, CONDITIONAL},
    {{".ifgt"},        if_directive, IF_ABOVE, CONDITIONAL},
    {{".ifle"},        if_directive, IF_ABOVE | IF_NOT, CONDITIONAL},
    {{".ifdef"},       if_directive, IF_DEFINED, CONDITIONAL},
    {{".ifndef"},      if_directive, IF_DEFINED | IF_NOT, CONDITIONAL},
    {{".ifnotdef"},    if_directive, IF_DEFINED | IF_NOT, CONDITIONAL},
    {{".ifb"},         if_directive, IF_BLANK, CONDITIONAL},
    {{".ifnb"},        if_directive, IF_BLANK | IF_NOT, CONDITIONAL},
    {{".ifc"},         if_directive, IF_SAME, CONDITIONAL},
    {{".ifnc"},        if_directive, IF_SAME | IF_NOT, CONDITIONAL},
    {{".ifeqs"},       if_directive, IF_SAME, CONDITIONAL},
    {{".ifnes"},       if_directive, IF_SAME | IF_NOT, CONDITIONAL},
    {{".else"},        else_directive, false, CONDITIONAL},
    {{".elseif"},      else_directive, true, CONDITIONAL},
    {{".endif"},       endif_directive, 0, CONDITIONAL},

    {{".file"},        file_directive, 0, FOREIGN | ANYWHERE},
    {{".ident"},       ident_directive, 0, FOREIGN | ANYWHERE},
    {{".attribute"},   attribute_directive, 0, FOREIGN},
    {{".option"},      attribute_directive, 0, FOREIGN},
    {{".type"},        skip_rest, 0, FOREIGN},
    {{".size"},        size_directive, 0, FOREIGN},
    {{".loc"},         loc_directive, 0, FOREIGN},
    {.run = NULL},
};
// clang-format on

const char *asm_next_directive(size_t *cursor) {
    return directives[*cursor].run ? directives[(*cursor)++].name.text : NULL;
}

// These place no bytes and change none.
static const char ignored_by_gnu[] =
    ".hidden .protected .internal .addrsig .addrsig_sym .func .endfunc .variant_cc .symver .list "
    ".nolist .title .sbttl .psize .eject .print .version .stabs .stabn .stabd .gnu_attribute "
    ".cg_profile";
static const char of_other_machines[] =
    ".ent .frame .mask .fmask .model .stack .syntax .cpu .arch .module";

// RARS warns about any directive that it does not know and goes on, and programs rely on that. But
// if it might have placed bytes, all that follows would be in the wrong place.
bool directive_unknown(Assembler *as, Span name) {
    Parser *parser = &as->parser;
    if (word_is_listed(name, ignored_by_gnu)) {
        note_gnu_idiom(as);
        return skip_rest(as, 0);
    }
    Spelling spelling = {.word = name.start, .length = name.length};
    const Directive *nearest = NULL;
    for (const Directive *directive = directives; directive->run; directive++)
        if (spelling_consider(&spelling, directive->name.text, strlen(directive->name.text)))
            nearest = directive;
    bool is_harmless = word_is_listed(name, of_other_machines) ||
                       (nearest && nearest->run == binding_directive) ||
                       (!lex_more(parser) && !(nearest && nearest->run == list_directive));
    if (is_harmless && !assembling_gnu(as))
        parser_warn(parser, name, "unknown directive '%.*s', ignored", SPAN(name));
    else
        parser_fail(parser, name, "unknown directive '%.*s'", SPAN(name));
    parser_suggest(parser, &spelling);
    return skip_rest(as, 0);
}
