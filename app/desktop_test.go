//go:build window

package app

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// desktop is an X display with a window manager, and the built belay-desktop in
// it under WebDriver.
type desktop struct {
	t       testing.TB
	dir     string
	env     []string
	session string // the WebDriver session's URL
}

func openDisplay(t testing.TB, env ...string) *desktop {
	dir, err := os.MkdirTemp("", "belay-window-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) }) // WebKit's processes may still be writing
	d := &desktop{t: t, dir: dir}
	d.env = append(d.env, "PATH="+os.Getenv("PATH"), "HOME="+dir, "BELAY_HOME="+filepath.Join(dir, "belay"),
		"BELAY_KEYRING=off", "DBUS_SESSION_BUS_ADDRESS=disabled:", "NO_AT_BRIDGE=1", "LANG=C.UTF-8")
	d.env = append(d.env, env...)

	server := d.command("Xvfb", "-displayfd", "1", "-screen", "0", "1600x960x24", "-nolisten", "tcp", "-noreset")
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	d.background(server)
	number, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	d.env = append(d.env, "DISPLAY=:"+strings.TrimSpace(number))
	d.background(d.command("openbox"))
	d.until("the window manager", func() bool { return d.command("xdotool", "get_desktop").Run() == nil })
	return d
}

func openDesktop(t *testing.T, env ...string) *desktop {
	t.Parallel()
	d := openDisplay(t, env...)
	dir := d.dir

	script := fmt.Sprintf("#!/bin/sh\nLD_PRELOAD='%s' exec '%s'\n", d.compile("automate", "-shared", "-fPIC"),
		built(t, "belay-desktop"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "launch"), []byte(script), 0o700))
	d.connect()
	d.screenshotIfFailed()
	return d
}

func (d *desktop) screenshotIfFailed() {
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.screenshot("failed-" + d.t.Name())
		}
	})
}

func built(t testing.TB, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "build", "bin", name))
	require.NoError(t, err)
	return path
}

func (d *desktop) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = d.env
	return cmd
}

func (d *desktop) run(name string, args ...string) string {
	d.t.Helper()
	out, err := d.command(name, args...).CombinedOutput()
	require.NoError(d.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// background starts a process, and ends it and its children with the test.
func (d *desktop) background(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(d.t, cmd.Start())
	d.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

func (d *desktop) compile(name string, flags ...string) string {
	path := filepath.Join(d.dir, name)
	libraries := strings.Fields(d.run("pkg-config", "--cflags", "--libs", "webkit2gtk-4.1"))
	d.run("cc", append(append(flags, "-o", path, filepath.Join("testdata", name+".c")), libraries...)...)
	return path
}

func (d *desktop) until(what string, condition func() bool) {
	d.t.Helper()
	require.Eventually(d.t, condition, time.Minute, 50*time.Millisecond, "waiting for %s", what)
}

// connect launches Belay.
func (d *desktop) connect() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(d.t, err)
	address := listener.Addr().(*net.TCPAddr)
	require.NoError(d.t, listener.Close())
	d.background(d.command("WebKitWebDriver", fmt.Sprintf("--port=%d", address.Port)))

	d.session = "http://" + address.String()
	d.until("WebDriver", func() bool { return d.call("GET /status", nil, new(any)) == nil })
	var created struct{ SessionID string }
	options := map[string]any{
		"webkitgtk:browserOptions": map[string]any{"binary": filepath.Join(d.dir, "launch"), "args": []string{}},
	}
	require.NoError(d.t,
		d.call("POST /session", map[string]any{"capabilities": map[string]any{"alwaysMatch": options}}, &created))
	d.session += "/session/" + created.SessionID
}

func (d *desktop) call(route string, body, value any) error {
	method, path, _ := strings.Cut(route, " ")
	var data bytes.Buffer
	if body != nil {
		require.NoError(d.t, json.NewEncoder(&data).Encode(body))
	}
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.session+path, &data)
	require.NoError(d.t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s %s", route, response.Status, reply.Value)
	}
	return json.Unmarshal(reply.Value, value)
}

// find returns the route of the element at an XPath, if there is one.
func (d *desktop) find(xpath string) (route string, found bool) {
	var element map[string]string
	err := d.call("POST /element", map[string]string{"using": "xpath", "value": xpath}, &element)
	for _, id := range element {
		route = "/element/" + id
	}
	return route, err == nil
}

// act waits for an element and does something to it.
func (d *desktop) act(xpath, action string, body map[string]string) {
	d.t.Helper()
	d.until(xpath, func() bool {
		route, found := d.find(xpath)
		return found && d.call("POST "+route+"/"+action, body, new(any)) == nil
	})
}

// inReach begins an XPath that leaves out what an open dialog covers.
const inReach = "(//*[@role='dialog'] | //body[not(.//*[@role='dialog'])])"

// click presses a button or chooses an option.
func (d *desktop) click(name string) {
	d.t.Helper()
	const control = "//*[self::button or self::label][not(@disabled or @aria-disabled='true')]"
	d.act(fmt.Sprintf("%s%s[normalize-space()=%q or @aria-label=%[3]q]", inReach, control, name), "click",
		map[string]string{})
}

func (d *desktop) fill(label, text string) {
	d.t.Helper()
	d.act(inReach+fmt.Sprintf("//*[@aria-label=%q or @id=//label[normalize-space()=%[1]q]/@for]", label), "value",
		map[string]string{"text": text})
}

// holds reports whether a JavaScript expression is true in the page.
func (d *desktop) holds(expression string) (truth bool) {
	return d.call("POST /execute/sync", map[string]any{
		"script": "return " + expression, "args": []any{},
	}, &truth) == nil && truth
}

func (d *desktop) shows(text string) bool {
	_, found := d.find(fmt.Sprintf("//body[contains(., %q)]", text))
	return found
}

func (d *desktop) see(text string) {
	d.t.Helper()
	d.until(text, func() bool { return d.shows(text) })
}

// window waits for the window whose title begins so.
func (d *desktop) window(title string) (id string) {
	d.until("the window "+title, func() bool {
		id = d.findWindow(title)
		return id != ""
	})
	return id
}

// findWindow passes over GTK's own windows, which are on no desktop.
func (d *desktop) findWindow(title string) string {
	id, _ := d.command("xdotool", "search", "--all", "--desktop", "0", "--onlyvisible", "--name", "^"+title).Output()
	return strings.TrimSpace(string(id))
}

// drop drags a path into the window with the real pointer.
func (d *desktop) drop(path string) {
	d.background(d.command(d.compile("offer"), path))
	offer := d.window("Offer")
	d.run("xdotool", "windowactivate", "--sync", offer, "mousemove", "--window", offer, "40", "40", "mousedown", "1")
	moves := 0
	d.until("the drag to enter", func() bool {
		moves++
		d.run("xdotool", "mousemove", fmt.Sprint(700+moves%50), "400")
		return moves > 3 && d.shows("Drop a folder to start a goal in it")
	})
	d.run("xdotool", "mouseup", "1")
}

// screenshot saves the display to build/cache/screenshots.
func (d *desktop) screenshot(name string) {
	folder := filepath.Join("..", "build", "cache", "screenshots")
	require.NoError(d.t, os.MkdirAll(folder, 0o755))
	d.run("import", "-window", "root", filepath.Join(folder, name+".png"))
}
