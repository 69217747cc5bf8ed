/* Loaded into the window by its tests. GTK 3 warns when a screen reader asks about a widget that
 * has just been destroyed. Those warnings come from the reader's request with none of the viewer's
 * code between, and are dropped. All others are written as usual. */
#include <dlfcn.h>
#include <execinfo.h>
#include <glib.h>
#include <link.h>
#include <string.h>

static bool is_caused_by_reader(void)
{
    void *frames[128];
    int n = backtrace(frames, G_N_ELEMENTS(frames));

    for (int i = 0; i < n; i++) {
        Dl_info info;
        void *library;
        if (!dladdr1(frames[i], &info, &library, RTLD_DL_LINKMAP))
            continue;
        const char *name = ((struct link_map *)library)->l_name;
        if (!*name) /* the program itself */
            return false;
        if (strstr(name, "/libatk-bridge"))
            return true;
    }
    return false;
}

static GLogWriterOutput write_log(GLogLevelFlags level, const GLogField *fields, gsize n_fields,
                                  gpointer data)
{
    return level & (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING) && is_caused_by_reader()
               ? G_LOG_WRITER_HANDLED
               : g_log_writer_default(level, fields, n_fields, data);
}

[[gnu::visibility("default")]] void gtk_module_init(int *argc, char ***argv);

void gtk_module_init(int *argc, char ***argv)
{
    g_log_set_writer_func(write_log, nullptr, nullptr);
}
