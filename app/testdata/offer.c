// A small window from which the path in its argument can be dragged, as from a
// file manager.
#include <gtk/gtk.h>

static void supply(GtkWidget *source, GdkDragContext *drag, GtkSelectionData *data, guint info, guint time,
                   gpointer path) {
  char *uris[] = {g_filename_to_uri(path, NULL, NULL), NULL};
  gtk_selection_data_set_uris(data, uris);
}

int main(int argc, char **argv) {
  gtk_init(&argc, &argv);
  GtkWidget *source = gtk_event_box_new();
  gtk_drag_source_set(source, GDK_BUTTON1_MASK, NULL, 0, GDK_ACTION_COPY);
  gtk_drag_source_add_uri_targets(source);
  g_signal_connect(source, "drag-data-get", G_CALLBACK(supply), argv[1]);

  GtkWidget *window = gtk_window_new(GTK_WINDOW_TOPLEVEL);
  gtk_window_set_title(GTK_WINDOW(window), "Offer");
  gtk_window_set_default_size(GTK_WINDOW(window), 100, 100);
  gtk_window_move(GTK_WINDOW(window), 0, 0);
  gtk_container_add(GTK_CONTAINER(window), source);
  gtk_widget_show_all(window);
  gtk_main();
}
