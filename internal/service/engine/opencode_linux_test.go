package engine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/testkit/llmtest"
)

// offline reports whether the test is in a network namespace with nothing but
// loopback. If not, it has been run again in one, with a bare environment.
func offline(t *testing.T, programs string) bool {
	const mark = "BELAY_TEST_OFFLINE"
	if os.Getenv(mark) != "" {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		require.NoError(t, err)
		defer unix.Close(fd)
		loopback, err := unix.NewIfreq("lo")
		require.NoError(t, err)
		loopback.SetUint16(unix.IFF_UP)
		require.NoError(t, unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, loopback))
		return true
	}
	t.Parallel()
	var output strings.Builder
	again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = []string{mark + "=1", "PATH=" + programs + ":" + os.Getenv("PATH")}
	again.Env = append(again.Env, adaptersVariable+"="+os.Getenv(adaptersVariable))
	again.Stdout = &output
	again.Stderr = &output
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := again.Start(); err != nil {
		t.Skip("This system gives no network namespace: ", err)
	}
	require.NoError(t, again.Wait(), "%s", &output)
	return false
}

func TestRealOpencodeIsDrivenToAProvenGoal(t *testing.T) {
	build := map[string]string{"amd64": "x64-baseline", "arm64": "arm64"}[runtime.GOARCH]
	program, err := filepath.Abs("testdata/opencode/node_modules/opencode-linux-" + build + "/bin/opencode")
	require.NoError(t, err)
	if _, err := os.Stat(program); err != nil && os.Getenv("BELAY_TEST_NPM") == "" {
		t.Skip("opencode is not installed. Run `go run ./build test agents`.")
	}
	if !offline(t, filepath.Dir(program)) {
		return
	}
	done := llmtest.Call("belay_update_goal", args{"status": "complete", "reason": "Done."})
	script := []llmtest.Turn{
		done, llmtest.Say("I claim it."),
		llmtest.Call("bash", args{"command": "echo fixed > a", "description": "Fix it"}), done, llmtest.Say("Fixed."),
	}
	w := newWorld(t)
	w.model.ExpectNewPrefix() // the examiner's conversation opens as the agent's does
	w.model.Always(func(rw http.ResponseWriter, r *llmtest.Request) {
		replies := 0
		for _, m := range r.Messages {
			if m.Role == "assistant" {
				replies++
			}
		}
		if len(r.Tools) == 0 || strings.Contains(string(r.Raw), "You are an examiner") { // neither needs a call
			replies = len(script) - 1
		}
		script[replies](rw, r)
	})
	settings, err := json.Marshal(args{
		"model": "scripted/m", "autoupdate": false, "permission": args{"bash": "ask"},
		"provider": args{
			"scripted": args{
				"npm": "@ai-sdk/openai-compatible", "options": args{"baseURL": w.model.URL},
				"models": args{"m": args{"name": "The script"}},
			},
		},
	})
	require.NoError(t, err)
	w.settings(fmt.Sprintf(
		"[agents.opencode.env]\nOPENCODE_CONFIG_CONTENT = '%s'\nOPENCODE_DISABLE_MODELS_FETCH = '1'\n", settings))
	w.put("a", "broken\n")
	w.remember("Tabs, always.")

	id := w.ok(w.Goals.Start(t.Context(), "", goals.NewGoal{
		Work:  runner.Work{Workspace: w.dir, Model: "acp:opencode", Permissions: permission.Ask},
		Terms: goal.Terms{Objective: new("Fix a"), Checks: &[]string{"grep -q fixed a"}},
	})).SessionID
	assert.Equal(t, "echo fixed > a", w.decide(id, question.Once).Subject)
	v := w.settle(id)
	require.NotNil(t, v.Goal.Verdict, "%+v", v.Goal.Reason)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Equal(t, 2, v.Goal.Budget.RoundsUsed)
	assert.Contains(t, v.Answering, "The script")
	assert.Contains(t, w.sent(), "Tabs, always.")
	assert.Len(t, logged[event.ToolResult](w, id), 3)
}
