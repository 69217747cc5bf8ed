/* input.c: the flame graph's pointer and keys. */
#include "actions/action.h"
#include "widgets/flame/private.h"
#include "widgets/picture.h"
#include "widgets/ui.h"

enum {
    PICTURE_WIDTH = 1200
};

static void paint_picture(GtkWidget *widget, cairo_t *cr, double width, double height)
{
    SondeFlameGraph *self = SONDE_FLAME_GRAPH(widget);

    sonde_flame_paint(self, cr, width, 0, height);
    cairo_translate(cr, 0, height - SONDE_FLAME_LEGEND);
    if (self->boxes)
        sonde_flame_paint_legend(self, cr, width);
}

static void zoom_in(void *data)
{
    SondeFlameGraph *self = data;

    if (self->boxes)
        sonde_flame_zoom(self, self->selected);
}

static void zoom_out(void *data)
{
    SondeFlameGraph *self = data;

    if (self->boxes)
        sonde_flame_zoom(self, 0);
}

static gboolean show_menu(SondeFlameGraph *self)
{
    if (!self->boxes)
        return FALSE;

    GtkMenu *menu = sonde_ui_menu(self->area);
    if (self->selected)
        sonde_ui_menu_item(menu, "Zoom to This Frame", zoom_in, self);
    if (self->zoom)
        sonde_ui_menu_item(menu, "Zoom Out", zoom_out, self);
    if (sonde_box_name(self->boxes, self->selected)->is_method) {
        sonde_flame_select(self, self->selected);
        sonde_action_add_method_items(menu, self->document);
    }
    sonde_picture_add_items(menu, GTK_WIDGET(self), "Flame graph", PICTURE_WIDTH,
                            sonde_flame_height(self, PICTURE_WIDTH) + SONDE_FLAME_LEGEND,
                            paint_picture);
    sonde_ui_popup(menu);
    return TRUE;
}

static gboolean on_button(SondeFlameGraph *self, GdkEventButton *event)
{
    int64_t box = sonde_flame_box_at(self, event->x, event->y);

    if (!self->boxes)
        return FALSE;
    gtk_widget_grab_focus(self->area);
    if (event->type == GDK_2BUTTON_PRESS) {
        sonde_flame_zoom(self, self->selected);
        return TRUE;
    }
    sonde_flame_select(self, MAX(box, 0));
    if (gdk_event_triggers_context_menu((GdkEvent *)event))
        return show_menu(self);
    return TRUE;
}

static uint32_t neighbour(SondeFlameGraph *self, unsigned key)
{
    if (key == GDK_KEY_Down || !self->selected)
        return sonde_boxes_heaviest_child(self->boxes,
                                          self->selected ? self->selected : self->zoom);
    if (key == GDK_KEY_Up)
        return sonde_box(self->boxes, self->selected)->parent;
    return sonde_boxes_sibling(self->boxes, self->selected, key == GDK_KEY_Right);
}

static gboolean on_key(SondeFlameGraph *self, const GdkEventKey *event)
{
    if (!self->boxes || event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK))
        return FALSE;

    switch (event->keyval) {
    case GDK_KEY_Left:
    case GDK_KEY_Right:
    case GDK_KEY_Up:
    case GDK_KEY_Down:
        if (neighbour(self, event->keyval))
            sonde_flame_select(self, neighbour(self, event->keyval));
        return TRUE;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
        zoom_in(self);
        return TRUE;
    case GDK_KEY_BackSpace:
        zoom_out(self);
        return TRUE;
    default:
        return FALSE;
    }
}

static gboolean on_scroll(SondeFlameGraph *self, const GdkEventScroll *event)
{
    self->was_touched = true;
    gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) +
                                               3 * SONDE_FLAME_ROW * sonde_ui_wheel_steps(event));
    return TRUE;
}

static gboolean on_scrollbar(SondeFlameGraph *self)
{
    self->was_touched = true;
    return FALSE;
}

static gboolean on_tooltip(SondeFlameGraph *self, int x, int y, gboolean by_key,
                           GtkTooltip *tooltip)
{
    int64_t box = by_key ? -1 : sonde_flame_box_at(self, x, y);
    g_autofree char *text = box < 0 ? nullptr : sonde_flame_describe(self, box);

    gtk_tooltip_set_text(tooltip, text);
    return text != nullptr;
}

void sonde_flame_connect_input(SondeFlameGraph *self)
{
    g_object_set(self->area, "can-focus", TRUE, "has-tooltip", TRUE, nullptr);
    gtk_widget_add_events(self->area, GDK_BUTTON_PRESS_MASK | GDK_KEY_PRESS_MASK | GDK_SCROLL_MASK |
                                          GDK_SMOOTH_SCROLL_MASK);
    g_signal_connect_swapped(self->area, "button-press-event", G_CALLBACK(on_button), self);
    g_signal_connect_swapped(self->area, "key-press-event", G_CALLBACK(on_key), self);
    g_signal_connect_swapped(self->area, "scroll-event", G_CALLBACK(on_scroll), self);
    g_signal_connect_swapped(self->area, "query-tooltip", G_CALLBACK(on_tooltip), self);
    g_signal_connect_swapped(self->area, "popup-menu", G_CALLBACK(show_menu), self);
    g_signal_connect_swapped(self->scrollbar, "change-value", G_CALLBACK(on_scrollbar), self);
}
