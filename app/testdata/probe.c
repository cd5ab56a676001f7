// Preloaded into a Wails program by the benchmarks. It runs the script in $PROBE
// in the page, and prints what that posts. WebDriver would add a cost of its own.
#include <webkit2/webkit2.h>

static void print(WebKitUserContentManager *manager, WebKitJavascriptResult *message, gpointer unused) {
  printf("probe %s\n", jsc_value_to_json(webkit_javascript_result_get_js_value(message), 0));
  fflush(stdout);
}

GtkWidget *webkit_web_view_new_with_user_content_manager(WebKitUserContentManager *manager) {
  g_unsetenv("LD_PRELOAD"); // WebKit's own processes must not load this
  g_signal_connect(manager, "script-message-received::probe", G_CALLBACK(print), NULL);
  webkit_user_content_manager_register_script_message_handler(manager, "probe");
  webkit_user_content_manager_add_script(
      manager, webkit_user_script_new(g_getenv("PROBE"), WEBKIT_USER_CONTENT_INJECT_TOP_FRAME,
                                      WEBKIT_USER_SCRIPT_INJECT_AT_DOCUMENT_START, NULL, NULL));
  return g_object_new(WEBKIT_TYPE_WEB_VIEW, "user-content-manager", manager, NULL);
}
