//go:build unix

package sandbox_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/host/sandbox"
)

// The builds use only packages that they make, so they need no registry.
var builds = map[string]string{
	"go": `
		echo 'module sample' >go.mod
		printf 'package sample\nimport "testing"\nfunc TestTemp(t *testing.T) { t.TempDir() }\n' >a_test.go
		go test -vet=off ./...
		touch "$(go env GOMODCACHE)/first-download"`,
	"git": `touch a; git init -q; git add .; git -c user.name=n -c user.email=e@example.com commit -qm first; git status`,
	"npm": `
		export npm_config_offline=true npm_config_audit=false npm_config_update_notifier=false
		mkdir dep; echo '{"name":"dep","version":"1.0.0"}' >dep/package.json; touch dep/index.js
		echo '{"name":"app","scripts":{"test":"node main.js"}}' >package.json
		echo 'require("dep"); require("child_process").execSync("true")' >main.js
		npm pack ./dep; npm install ./dep-1.0.0.tgz; npm test; test -d ~/.npm/_cacache`,
	"cargo": `
		cargo new -q --lib --vcs none dep; cargo new -q --vcs none app; cd app
		echo 'dep = { path = "../dep" }' >>Cargo.toml
		cargo run --offline`,
	"python3": `
		mkdir dep; echo 'build-system = { requires = [], build-backend = "backend", backend-path = ["."] }' >dep/pyproject.toml
		cat >dep/backend.py <<-END
		import zipfile
		def build_wheel(folder, *rest, **named):
		  with zipfile.ZipFile(folder + "/dep-1-py3-none-any.whl", "w") as wheel:
		    wheel.writestr("built.py", "")
		    wheel.writestr("dep-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1\n")
		    wheel.writestr("dep-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
		    wheel.writestr("dep-1.dist-info/RECORD", "")
		  return "dep-1-py3-none-any.whl"
		END
		python3 -m venv --without-pip env
		# pyenv's shim would go on to rewrite a folder on PATH, which is not allowed.
		"$(python3 -c 'import sys; print(sys.executable)')" -m pip --python env/bin/python install --no-index --disable-pip-version-check ./dep
		env/bin/python -c 'import built'`,
}

func TestTheUsualBuildsWorkInside(t *testing.T) {
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup"))
	for program, script := range builds {
		for kernel, abi := range sandbox.Kernels {
			t.Run(program+" on "+kernel, func(t *testing.T) {
				if _, err := exec.LookPath(program); err != nil {
					t.Skip(err)
				}
				if program == "python3" &&
					exec.CommandContext(t.Context(), program, "-m", "pip", "--version").Run() != nil {
					t.Skip("pip is missing")
				}
				w := newWorld(t)
				w.write(t, someCredentials...)
				w.offline = true
				sandbox.Pretend(t, abi, abi == sandbox.Newest)
				t.Setenv("GOCACHE", strings.TrimSpace(string(goCache))) // a cold one would take long
				t.Setenv("RUSTUP_HOME", rustup)
				t.Setenv("npm_config_cache", w.home+"/.npm")
				allowed(t, w.launcher(t), "set -e\n"+script)
			})
		}
	}
}

// These need local sockets of their own, or on macOS services of the system's.
var demanding = map[string]string{
	"python3": `cat >main.py <<-END
		import multiprocessing as mp
		if __name__ == "__main__":
		  with mp.Manager() as manager: assert manager.list([1])[0] == 1
		  with mp.get_context("forkserver").Pool(1) as pool: assert pool.map(abs, [-2]) == [2]
		END
		python3 main.py`,
	"initdb": `
		dir=$(mktemp -d "$TMPDIR/XXX"); cd "$dir"
		if [ "$(id -u)" = 0 ]; then
			chmod o+x "$TMPDIR"; chown nobody .; as="setpriv --reuid nobody --regid 65534 --clear-groups"
		fi
		$as initdb --no-sync --auth peer data
		$as pg_ctl start --wait -D data -l log -o "-k $dir -c listen_addresses= -c fsync=off"
		trap '$as pg_ctl stop -D data -m immediate' EXIT
		$as psql -h "$dir" -c 'select 1' postgres`,
	"java": `cat >Main.java <<-END
		import java.net.*;
		class Main { public static void main(String[] args) throws Exception {
		  var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
		  new Socket(server.getInetAddress(), server.getLocalPort()).close();
		} }
		END
		java -XX:TieredStopAtLevel=1 Main.java`,
	cmp.Or(os.Getenv("BELAY_TEST_BROWSER"), "chromium"): `
		"$PROGRAM" --headless --no-sandbox --host-resolver-rules='MAP * ~NOTFOUND' --no-first-run --use-mock-keychain \
			--user-data-dir="$TMPDIR/profile" --dump-dom 'data:text/html,<script>document.write(6*7)</script>' | grep 42`,
}

func TestProgramsThatTalkToThemselvesWorkOnTheOldestKernel(t *testing.T) {
	for program, script := range demanding {
		t.Run(filepath.Base(program), func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			w := newWorld(t)
			sandbox.Pretend(t, sandbox.Oldest, false)
			if !sandbox.OwnSocketsWork() {
				t.Skip("this system does not let Belay broker sockets")
			}
			t.Setenv("PROGRAM", program)
			allowed(t, w.launcher(t), "set -e\n"+script)
		})
	}
}

func TestPnpmKeepsToTheStoreThatItInstalledFrom(t *testing.T) {
	if _, err := exec.LookPath("pnpm"); err != nil {
		t.Skip(err)
	}
	w := newWorld(t)
	t.Setenv("npm_config_update_notifier", "false")
	t.Setenv("pnpm_config_update_notifier", "false")
	w.outside(t, `echo {} >package.json
		for n in a b; do
			mkdir package; echo '{"name":"'$n'","version":"1.0.0"}' >package/package.json
			tar czf $n.tgz package; rm -r package
		done
		pnpm add --offline ./a.tgz`)
	allowed(t, w.launcher(t), "pnpm add --offline ./b.tgz && test -f node_modules/b/package.json")
	assert.NoDirExists(t, w.workspace+"/.pnpm-store")
}
