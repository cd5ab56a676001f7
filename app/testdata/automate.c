// Preloaded into belay-desktop by the window test. Wails never turns on WebKit's
// automation, so this replaces the one call that makes its web view.
#include <webkit2/webkit2.h>

static WebKitWebView *hand_over(WebKitAutomationSession *session, gpointer view) { return view; }

static void introduce(WebKitWebContext *context, WebKitAutomationSession *session, gpointer view) {
  WebKitApplicationInfo *info = webkit_application_info_new();
  webkit_application_info_set_name(info, "Belay");
  webkit_application_info_set_version(info, 1, 0, 0);
  webkit_automation_session_set_application_info(session, info);
  g_signal_connect(session, "create-web-view", G_CALLBACK(hand_over), view);
}

GtkWidget *webkit_web_view_new_with_user_content_manager(WebKitUserContentManager *manager) {
  g_unsetenv("LD_PRELOAD"); // WebKit's own processes must not load this
  WebKitWebContext *context = webkit_web_context_get_default();
  webkit_web_context_set_automation_allowed(context, TRUE);
  GtkWidget *view = g_object_new(WEBKIT_TYPE_WEB_VIEW, "user-content-manager", manager,
                                 "is-controlled-by-automation", TRUE, NULL);
  g_signal_connect(context, "automation-started", G_CALLBACK(introduce), view);
  return view;
}
