#include <sonde/editor.h>

#include <gio/gunixsocketaddress.h>

#define ECLIPSE_WITHIN_SECONDS 20

const SondeEditor sonde_editors[] = {
    {"idea", "IntelliJ IDEA", "idea idea.sh intellij-idea-ultimate intellij-idea-community",
     "--line \"$2\" \"$1\""},
    {"code", "Visual Studio Code", "code codium code-oss", "--goto \"$1:$2\""},
    {"eclipse", "Eclipse"},
    {"editor", "$EDITOR, in a terminal", "", "\"+$2\" \"$1\""},
    {nullptr},
};

static unsigned choose_line(const SondeListing *listing)
{
    unsigned best = 0;

    for (unsigned i = 0; i < listing->own_lines->len; i++) {
        unsigned line = g_array_index(listing->own_lines, uint32_t, i);
        if (!best ||
            sonde_listing_cost(listing, line).weight > sonde_listing_cost(listing, best).weight)
            best = line;
    }
    return best;
}

static gboolean ask_eclipse(const SondeListing *listing, GCancellable *cancel, GError **error)
{
    g_autofree char *path =
        g_build_filename(g_get_user_cache_dir(), "sonde/eclipse/socket", nullptr);
    g_autofree char *request =
        g_strdup_printf("%s %u\n", listing->class_name, choose_line(listing));
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
    char answer[16] = "";
    if (!socket)
        return FALSE;

    g_socket_set_timeout(socket, ECLIPSE_WITHIN_SECONDS);
    if (g_socket_connect(socket, address, cancel, nullptr) &&
        g_socket_send(socket, request, strlen(request), cancel, nullptr) > 0)
        g_socket_receive(socket, answer, sizeof answer - 1, cancel, nullptr);
    if (g_str_equal(answer, "opened\n"))
        return TRUE;
    if (*answer)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "No project in Eclipse has %s.",
                    listing->class_name);
    else
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED,
                            "Eclipse does not answer. Start it, with the plugin from “sonde "
                            "integrate eclipse”.");
    return FALSE;
}

/* Editors cannot open an entry of a jar, so that goes to a read-only file in the cache. */
static char *file_of(const SondeSource *source, GError **error)
{
    if (g_file_test(source->origin, G_FILE_TEST_IS_REGULAR))
        return g_canonicalize_filename(source->origin, nullptr);

    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, source->origin, -1);
    g_autofree char *folder =
        g_build_filename(g_get_user_cache_dir(), "sonde/sources", hash, nullptr);
    g_autofree char *name = g_path_get_basename(source->origin);
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    g_autoptr(GString) text = g_string_new(nullptr);

    for (unsigned i = 0; i < source->n_lines; i++)
        g_string_append_printf(text, "%s\n", source->lines[i]);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents_full(path, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0400, error)
               ? g_steal_pointer(&path)
               : nullptr;
}

static char *find_program(const char *names)
{
    g_auto(GStrv) candidates = g_strsplit(names, " ", -1);
    char *path = nullptr;

    for (char **name = candidates; *name && !path; name++)
        path = g_find_program_in_path(*name);
    return path;
}

/* Returns the start of a shell command. */
static char *command_of(const SondeEditor *editor, GError **error)
{
    const char *own = g_getenv("VISUAL") ? g_getenv("VISUAL") : g_getenv("EDITOR");
    g_autofree char *program = find_program(editor->programs);

    if (program)
        return g_shell_quote(program);
    if (!*editor->programs && own && *own)
        return g_strdup(own);
    if (*editor->programs)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "%s was not found. Put “%s” on the PATH, or choose another editor under Tools.",
                    editor->title, editor->name);
    else
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                            "EDITOR is not set. Set it, or choose another editor under Tools.");
    return nullptr;
}

gboolean sonde_editor_open(const SondeEditor *editor, const SondeListing *listing,
                           const char *const *places, GCancellable *cancel, GError **error)
{
    if (!editor->programs)
        return ask_eclipse(listing, cancel, error);

    g_autofree char *command = command_of(editor, error);
    g_autoptr(SondeSource) source =
        command ? sonde_listing_find_source(listing, places, cancel, error) : nullptr;
    g_autofree char *file = source ? file_of(source, error) : nullptr;
    if (!file)
        return FALSE;

    g_autofree char *terminal =
        *editor->programs ? nullptr : find_program("x-terminal-emulator xterm");
    g_autofree char *script = g_strconcat(command, " ", editor->arguments, nullptr);
    g_autofree char *line = g_strdup_printf("%u", MAX(choose_line(listing), 1));
    char *words[] = {terminal, "-e", "/bin/sh", "-c", script, "sh", file, line, nullptr};
    return g_spawn_async(nullptr, terminal ? words : words + 2, nullptr, 0, nullptr, nullptr,
                         nullptr, error);
}
