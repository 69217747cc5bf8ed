/* deadlocks.c: the threads that wait for each other, listed and drawn as a cycle. */
#include "pages/threads/deadlocks.h"

#include <complex.h>
#include <math.h>

#include "pages/threads/parts.h"
#include "widgets/names.h"
#include "widgets/paint.h"
#include "widgets/ui.h"

enum {
    BOX_WIDTH = 190,
    BOX_HEIGHT = 44,
    MOST_DRAWN = 8
};

/* The rows of the cycle that is in focus, each before the one that it waits for. */
static GPtrArray *cycle_in_focus(SondeTableView *view)
{
    GPtrArray *cycle = g_ptr_array_new();
    SondeTable *table = sonde_table_view_table(view);
    const SondeRow *focus = sonde_row_in_focus(view);

    for (unsigned i = 0; focus && i < sonde_table_count(table, nullptr); i++) {
        SondeRow *row = sonde_table_row(table, nullptr, i);
        if (sonde_table_view_number(view, row, "cycle") !=
            sonde_table_view_number(view, focus, "cycle"))
            continue;
        int64_t place = sonde_table_view_number(view, row, "place");
        g_ptr_array_set_size(cycle, MAX((int)cycle->len, (int)place));
        cycle->pdata[place - 1] = row;
    }
    return cycle;
}

typedef struct {
    double complex centre;
    double x_radius, y_radius;
    unsigned n;
} Ring;

static double complex on_ring(const Ring *ring, double place)
{
    double angle = G_PI + 2 * G_PI * place / ring->n + (ring->n > 2 ? G_PI_2 : 0);
    return ring->centre + ring->x_radius * cos(angle) + ring->y_radius * sin(angle) * I;
}

static bool is_near_box(double complex point, double complex box)
{
    return fabs(creal(point - box)) < BOX_WIDTH / 2.0 + 4 &&
           fabs(cimag(point - box)) < BOX_HEIGHT / 2.0 + 4;
}

static void paint_arrow(cairo_t *cr, const Ring *ring, unsigned from)
{
    double complex tip = on_ring(ring, from), before = tip;

    for (int step = 1; step < 200; step++) {
        double complex point = on_ring(ring, from + step / 200.0);
        if (is_near_box(point, on_ring(ring, from)) || is_near_box(point, on_ring(ring, from + 1)))
            continue;
        cairo_line_to(cr, creal(point), cimag(point));
        before = tip;
        tip = point;
    }
    sonde_paint_colour(cr, sonde_state_colour(SONDE_STATE_BLOCKED), 1);
    cairo_set_line_width(cr, 2);
    cairo_stroke(cr);
    for (int corner = -1; tip != before && corner <= 1; corner++) {
        double complex point =
            tip + (corner ? 11 : -2) * cexp(I * (carg(before - tip) + 0.4 * corner));
        cairo_line_to(cr, creal(point), cimag(point));
    }
    cairo_fill(cr);
}

static void paint_label(cairo_t *cr, GtkWidget *area, const char *text, double complex at)
{
    double width = MIN(sonde_paint_text(nullptr, area, text, 0, 0, 0, 0), 260);

    sonde_paint_paper(cr, area, 1);
    cairo_rectangle(cr, creal(at) - width / 2 - 5, cimag(at) - 9, width + 10, 18);
    cairo_fill(cr);
    sonde_paint_ink(cr, area, 0.8);
    sonde_paint_text(cr, area, text, creal(at), cimag(at), 0.5, 260);
}

static void paint_box(cairo_t *cr, GtkWidget *area, const char *const texts[2], double complex at,
                      bool is_focus)
{
    sonde_paint_rounded(cr, creal(at) - BOX_WIDTH / 2.0, cimag(at) - BOX_HEIGHT / 2.0, BOX_WIDTH,
                        BOX_HEIGHT, 7);
    sonde_paint_colour(cr, sonde_state_colour(SONDE_STATE_BLOCKED), is_focus ? 0.3 : 0.12);
    cairo_fill(cr);
    for (int line = 0; line < 2; line++) {
        sonde_paint_ink(cr, area, line ? 0.65 : 1);
        sonde_paint_text(cr, area, texts[line], creal(at), cimag(at) + (line ? 9 : -9), 0.5,
                         BOX_WIDTH - 12);
    }
}

static const char *short_text(SondeTableView *view, const SondeRow *row, const char *column,
                              SondeColumnType type)
{
    const char *text = sonde_table_view_text(view, row, column);
    return text ? sonde_name_without_package(text, type) : "?";
}

static gboolean on_draw(GtkWidget *area, cairo_t *cr, SondeTableView *view)
{
    g_autoptr(GPtrArray) cycle = cycle_in_focus(view);
    double width = gtk_widget_get_allocated_width(area),
           height = gtk_widget_get_allocated_height(area);
    Ring ring = {width / 2 + height / 2 * I, MIN((width - BOX_WIDTH) / 2 - 12, 240),
                 MIN(height / 2 - BOX_HEIGHT / 2.0 - 12, cycle->len > 2 ? 160 : 80),
                 MIN(cycle->len, MOST_DRAWN)};

    sonde_paint_paper(cr, area, 1);
    cairo_paint(cr);
    for (unsigned i = 0; i < ring.n; i++) {
        const SondeRow *row = cycle->pdata[i];
        bool is_rest = i == ring.n - 1 && cycle->len > ring.n;
        g_autofree char *rest = g_strdup_printf("%u more threads", cycle->len - i);
        g_autofree char *wish =
            g_strconcat("waits for ", short_text(view, row, "class", SONDE_COLUMN_CLASS), nullptr);
        const char *texts[] = {is_rest ? rest : short_text(view, row, "thread", SONDE_COLUMN_TEXT),
                               is_rest ? "" : short_text(view, row, "method", SONDE_COLUMN_METHOD)};

        paint_arrow(cr, &ring, i);
        paint_box(cr, area, texts, on_ring(&ring, i), row == sonde_row_in_focus(view));
        if (!is_rest)
            paint_label(cr, area, wish, on_ring(&ring, i + 0.5));
    }
    return FALSE;
}

static void update_cycle(void *area)
{
    SondeTableView *view = g_object_get_data(area, "source");
    g_autoptr(GPtrArray) cycle = cycle_in_focus(view);
    g_autoptr(GString) text = g_string_new(nullptr);

    for (unsigned i = 0; i < cycle->len; i++)
        g_string_append_printf(text, "%s waits for %s. ",
                               sonde_table_view_text(view, cycle->pdata[i], "thread"),
                               sonde_table_view_text(view, cycle->pdata[i], "owner"));
    atk_object_set_description(gtk_widget_get_accessible(area), text->str);
    gtk_widget_queue_draw(area);
}

static GtkWidget *create(SondeDocument *document)
{
    GtkWidget *table = sonde_table_view_new(document, "deadlocks", "Deadlocked Threads", 0);
    GtkWidget *area = gtk_drawing_area_new();

    sonde_ui_name(area, "Cycle");
    gtk_widget_set_size_request(area, 2 * BOX_WIDTH + 60, 4 * BOX_HEIGHT);
    g_object_set_data(G_OBJECT(area), "source", table);
    g_signal_connect_object(area, "draw", G_CALLBACK(on_draw), table, 0);
    sonde_follow_focus(table, update_cycle, area);
    return sonde_ui_split(GTK_ORIENTATION_VERTICAL, table,
                          sonde_ui_split(GTK_ORIENTATION_HORIZONTAL, area,
                                         sonde_stack_pane_of(document, "Stack", table, false),
                                         0.55),
                          0.3);
}

static bool applies(SondeDocument *document)
{
    return sonde_document_has_events(document, "deadlock");
}

const SondePage sonde_deadlocks_page = {"deadlocks", "Deadlocks", create, applies};

static void update_alarm(void *bar)
{
    SondeProfile *profile = sonde_document_profile(g_object_get_data(bar, "document"));

    sonde_profile_lock(profile);
    size_t n = sonde_events_count(sonde_profile_events(profile, "deadlock"));
    sonde_profile_unlock(profile);
    if (n <= GPOINTER_TO_SIZE(g_object_get_data(bar, "raised")))
        return;

    g_autofree char *text = g_strdup_printf("Deadlock: %zu %s in a cycle of locks.", n,
                                            n == 1 ? "thread is caught" : "threads are caught");
    g_object_set_data(bar, "raised", GSIZE_TO_POINTER(n));
    gtk_label_set_text(g_object_get_data(bar, "label"), text);
    gtk_widget_set_visible(bar, TRUE);
}

static void on_response(GtkWidget *bar, int response, SondeDocument *document)
{
    gtk_widget_hide(bar);
    if (response == GTK_RESPONSE_ACCEPT)
        sonde_document_show(document, "threads/deadlocks");
}

GtkWidget *sonde_deadlock_alarm_new(SondeDocument *document)
{
    GtkInfoBar *bar = g_object_new(GTK_TYPE_INFO_BAR, "message-type", GTK_MESSAGE_ERROR,
                                   "show-close-button", TRUE, nullptr);
    GtkWidget *label = sonde_ui_label("", nullptr);

    gtk_container_add(GTK_CONTAINER(gtk_info_bar_get_content_area(bar)), label);
    gtk_info_bar_add_button(bar, "Show Deadlock", GTK_RESPONSE_ACCEPT);
    g_object_set_data(G_OBJECT(bar), "document", document);
    g_object_set_data(G_OBJECT(bar), "label", label);
    g_signal_connect(bar, "response", G_CALLBACK(on_response), document);
    sonde_ui_start_hidden(GTK_WIDGET(bar));
    sonde_document_observe(document, SONDE_CHANGE_DATA, update_alarm, bar);
    update_alarm(bar);
    return GTK_WIDGET(bar);
}
