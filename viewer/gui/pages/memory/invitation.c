#include "pages/memory/invitation.h"

#include "widgets/ui.h"

static void record(void *document)
{
    sonde_document_command(document, "start", (const char *const[]){"alloc", nullptr}, nullptr,
                           document);
}

static void update(void *stack)
{
    SondeDocument *document = g_object_get_data(stack, "document");
    bool has_some = sonde_document_has_measure(document, SONDE_MEASURE_ALLOC) ||
                    sonde_document_is_recording(document, "alloc");

    gtk_stack_set_visible_child_name(stack, has_some ? "content" : "invitation");
    gtk_widget_set_visible(g_object_get_data(stack, "button"), sonde_document_is_live(document));
}

GtkWidget *sonde_allocations_invitation_new(SondeDocument *document, GtkWidget *content,
                                            const char *text)
{
    GtkStack *stack = g_object_new(GTK_TYPE_STACK, "homogeneous", FALSE, nullptr);
    GtkWidget *invitation = sonde_ui_empty_state(nullptr, "Allocations Are Not Recorded", text);
    GtkWidget *button = sonde_ui_empty_button(invitation, "Record Allocations", record, document);

    gtk_stack_add_named(stack, invitation, "invitation");
    gtk_stack_add_named(stack, content, "content");
    gtk_widget_show_all(GTK_WIDGET(stack));
    sonde_ui_start_hidden(button);
    g_object_set_data(G_OBJECT(stack), "document", document);
    g_object_set_data(G_OBJECT(stack), "button", button);
    sonde_document_observe(document, SONDE_CHANGE_DATA | SONDE_CHANGE_STATE, update, stack);
    update(stack);
    return GTK_WIDGET(stack);
}

bool sonde_document_may_have_allocations(SondeDocument *document)
{
    return sonde_document_target(document) ||
           sonde_document_has_measure(document, SONDE_MEASURE_ALLOC);
}
