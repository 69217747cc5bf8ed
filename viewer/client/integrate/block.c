/* block.c: our lines in a host's file. The first of them says what else came with the block, so
 * that taking it out gives the original bytes. */
#include "plan.h"

#define BEGIN "# >>> sonde integrate; --undo removes these lines"
#define END "# <<< sonde integrate"

#define NEW_FOLDER " [new folder]"
#define NEW_FILE " [new file]"
#define NEW_LINE " [new line break]"
#define COMPANION " [with a copy]"

typedef struct {
    size_t begin, end; /* in the text; both its length if there is no block */
    bool exists, new_folder, new_file, new_line, has_companion;
} Block;

static gboolean find_block(const char *path, const char *text, Block *block, GError **error)
{
    const char *begin = strstr(text, BEGIN), *end = begin ? strstr(begin, END) : nullptr;
    g_autofree char *folder = g_path_get_dirname(path);

    if (begin && (!end || strstr(end, BEGIN)))
        return sonde_refuse(error,
                            "Sonde's lines in “%s” were edited. Remove them by hand, from "
                            "“# >>> sonde” to “" END "”.",
                            path);
    if (!begin) {
        size_t length = strlen(text);
        *block = (Block){length, length, .new_folder = !g_file_test(folder, G_FILE_TEST_EXISTS),
                         .new_file = !g_file_test(path, G_FILE_TEST_EXISTS),
                         .new_line = length && text[length - 1] != '\n'};
        return TRUE;
    }

    g_autofree char *heading = g_strndup(begin, strcspn(begin, "\n"));
    end = strchrnul(end, '\n');
    *block = (Block){begin - text,
                     end - text + (*end == '\n'),
                     true,
                     strstr(heading, NEW_FOLDER),
                     strstr(heading, NEW_FILE),
                     strstr(heading, NEW_LINE),
                     strstr(heading, COMPANION)};
    return TRUE;
}

static GBytes *with_block(const char *text, const Block *block, const SondeBlockEdit *edit)
{
    GString *result = g_string_new_len(text, (gssize)block->begin);

    g_string_append_printf(result, "%s" BEGIN "%s%s%s%s\n%s%s" END "\n%s",
                           block->new_line && !block->exists ? "\n" : "",
                           block->new_folder ? NEW_FOLDER : "", block->new_file ? NEW_FILE : "",
                           block->new_line ? NEW_LINE : "", edit->companion_source ? COMPANION : "",
                           block->new_file && edit->prologue ? edit->prologue : "", edit->lines,
                           text + block->end);
    return g_string_free_to_bytes(result);
}

/* Returns nullptr if the file goes too. What the user has added since stays. */
static GBytes *without_block(const char *text, const Block *block)
{
    const char *rest = text + block->end;
    bool takes_line_break = block->exists && block->new_line && block->begin && !*rest;

    if (block->new_file && !block->begin && !*rest)
        return nullptr;
    GString *result = g_string_new_len(text, (gssize)block->begin - takes_line_break);
    return g_string_free_to_bytes(g_string_append(result, rest));
}

static gboolean plan_companion(SondePlan *plan, const SondeBlockEdit *edit, const Block *block,
                               GError **error)
{
    g_autofree char *folder = g_path_get_dirname(edit->path);
    g_autofree char *path = g_build_filename(folder, edit->companion_name, nullptr);
    const char *source = edit->lines ? edit->companion_source : nullptr;
    g_autoptr(GBytes) before = nullptr;
    g_autoptr(GBytes) after = nullptr;

    if (!source && !block->has_companion)
        return TRUE;
    if (!sonde_plan_read(path, &before, error) ||
        (source && !sonde_plan_read(source, &after, error)))
        return FALSE;
    if (before && !block->has_companion)
        return sonde_refuse(error, "“%s” is in the way. Move it, and try again.", path);
    sonde_plan_add(plan, &(SondeEdit){path, before, after, false, block->new_folder});
    return TRUE;
}

gboolean sonde_plan_block(SondePlan *plan, const SondeBlockEdit *edit, GError **error)
{
    g_autoptr(GBytes) before = nullptr;
    if (!sonde_plan_read(edit->path, &before, error))
        return FALSE;

    size_t size = before ? g_bytes_get_size(before) : 0;
    g_autofree char *text = g_strndup(size ? g_bytes_get_data(before, nullptr) : "", size);
    Block block = {};
    if (strlen(text) != size)
        return sonde_refuse(error, "“%s” is not plain text. Save it as UTF-8.", edit->path);
    if (!find_block(edit->path, text, &block, error))
        return FALSE;

    /* The file never names a companion that is not there. */
    g_autoptr(GBytes) after =
        edit->lines ? with_block(text, &block, edit) : without_block(text, &block);
    if (edit->lines && !plan_companion(plan, edit, &block, error))
        return FALSE;
    sonde_plan_add(plan, &(SondeEdit){(char *)edit->path, before, after, true, block.new_folder});
    return edit->lines || plan_companion(plan, edit, &block, error);
}
