#include "widgets/picture.h"

#include <cairo-svg.h>

#include <sonde/output.h>

#include "widgets/ui.h"

enum {
    MAX_PIXELS = 32000
}; /* Cairo's limit for one side of an image */

typedef struct {
    GtkWidget *widget;
    char file_name[128];
    int width, height;
    bool is_svg;
    SondePicturePaint paint;
} Picture;

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned size)
{
    g_byte_array_append(bytes, data, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t render(const Picture *picture, GByteArray *bytes)
{
    double scale = picture->is_svg ? 1 : MIN(2, (double)MAX_PIXELS / picture->height);
    cairo_surface_t *surface =
        picture->is_svg
            ? cairo_svg_surface_create_for_stream(append, bytes, picture->width, picture->height)
            : cairo_image_surface_create(CAIRO_FORMAT_RGB24, picture->width * scale,
                                         picture->height * scale);
    cairo_t *cr = cairo_create(surface);

    cairo_scale(cr, scale, scale);
    picture->paint(picture->widget, cr, picture->width, picture->height);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!status && !picture->is_svg)
        status = cairo_surface_write_to_png_stream(surface, append, bytes);
    cairo_surface_destroy(surface);
    return status;
}

static gboolean write_file(const Picture *picture, const char *path, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_status_t status = render(picture, bytes);

    if (status) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, cairo_status_to_string(status));
        return FALSE;
    }
    g_autoptr(SondeOutput) output = sonde_output_open(path, true, error);
    return output && sonde_output_write(output, bytes->data, bytes->len, error) &&
           sonde_output_commit(output, error);
}

static void save(void *data)
{
    /* The menu, which owns the data, may go while the dialog is open. */
    Picture picture = *(Picture *)data;
    g_autoptr(GtkWidget) widget = g_object_ref(picture.widget);
    g_autofree char *path =
        sonde_ui_choose(widget, GTK_FILE_CHOOSER_ACTION_SAVE, "Save Picture", picture.file_name);
    g_autoptr(GError) error = nullptr;

    if (path && gtk_widget_get_parent(widget) && !write_file(&picture, path, &error))
        sonde_ui_error(widget, "Could not save the picture", error->message);
}

void sonde_picture_add_items(GtkMenu *menu, GtkWidget *widget, const char *name, int width,
                             int height, SondePicturePaint paint)
{
    for (int is_svg = 0; is_svg < 2; is_svg++) {
        Picture *picture = g_new(Picture, 1);

        *picture = (Picture){widget, "", width, height, is_svg, paint};
        g_snprintf(picture->file_name, sizeof picture->file_name, "%.100s.%s", name,
                   is_svg ? "svg" : "png");
        g_strdelimit(picture->file_name, "/", '-');
        sonde_ui_keep(menu, picture, g_free);
        sonde_ui_menu_item(menu, is_svg ? "Save as SVG…" : "Save as PNG…", save, picture);
    }
}
