package sandbox_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"belay/internal/host/process"
	"belay/internal/host/sandbox"
)

// Under these arguments the test binary is a small client, run in the sandbox.
func init() {
	if len(os.Args) == 5 && os.Args[1] == "client" {
		if err := client(os.Args[2], os.Args[3], os.Args[4]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func client(action, network, address string) error {
	switch action {
	case "pair":
		kind := map[string]int{"unix": syscall.SOCK_STREAM, "unixgram": syscall.SOCK_DGRAM}[network]
		pair, err := syscall.Socketpair(syscall.AF_UNIX, kind|syscall.SOCK_CLOEXEC, 0)
		if err != nil || address == "-" {
			return err
		}
		return syscall.Sendto(pair[0], []byte("x"), 0, &syscall.SockaddrUnix{Name: address})
	case "swap":
		return dialWhileSwapping(address)
	case "hold":
		if _, err := net.Listen(network, address); err != nil {
			return err
		}
		fmt.Println("listening")
		time.Sleep(time.Hour)
	case "private":
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	case "serve":
		server, err := net.Listen(network, address)
		if err != nil {
			return err
		}
		defer server.Close()
		address = server.Addr().String()
	}
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte("x"))
	if err == nil && network == "udp" {
		_, err = conn.Read(make([]byte, 1)) // only the echo shows that it arrived
	}
	return err
}

// dialWhileSwapping connects through a link that leads now to its own socket and now to
// another, until it has met both often. It fails if it ever reaches the other.
func dialWhileSwapping(other string) error {
	own, err := net.Listen("unix", "own")
	if err != nil {
		return err
	}
	defer own.Close()
	go func() {
		for {
			for _, target := range []string{"own", other} {
				_, _ = os.Symlink(target, "next"), os.Rename("next", "link")
			}
		}
	}()
	for reached, refused := 0, 0; reached < 50 || refused < 50; {
		conn, err := net.Dial("unix", "link")
		if err != nil {
			refused++
			continue
		}
		if peer := conn.RemoteAddr().String(); peer != "own" {
			return fmt.Errorf("reached %s", peer)
		}
		accepted, err := own.Accept()
		if err != nil {
			return err
		}
		_, _ = accepted.Close(), conn.Close()
		reached++
	}
	return nil
}

func clientCommand(t *testing.T, args ...string) string {
	self, err := os.Executable()
	require.NoError(t, err)
	return self + " client " + strings.Join(args, " ")
}

func fails(t *testing.T, l *process.Launcher, command, explanation string, policy sandbox.Policy) {
	t.Helper()
	result, err := l.Run(t.Context(), command, 0)
	require.NoError(t, err)
	assert.Equal(t, 1, result.ExitCode, command)
	assert.Contains(t, policy.Explain(result.Output), explanation, result.Output)
}

func listen(t *testing.T, network, address string) string {
	t.Helper()
	server, err := net.Listen(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	return server.Addr().String()
}

func echo(t *testing.T, network, address string) string {
	t.Helper()
	server, err := net.ListenPacket(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	go func() {
		for data := make([]byte, 1); ; {
			_, from, err := server.ReadFrom(data)
			if err != nil {
				return
			}
			_, _ = server.WriteTo(data, from)
		}
	}()
	return server.LocalAddr().String()
}

func TestOthersSocketsAreShut(t *testing.T) {
	for kernel, abi := range sandbox.Kernels {
		t.Run(kernel, func(t *testing.T) {
			w := newWorld(t)
			sandbox.Pretend(t, abi, true)
			l := w.launcher(t)
			t.Chdir(w.workspace) // a socket's path must be short
			for _, address := range []string{"../bus", "inside", "@" + rand.Text()} {
				require.NoError(t, client("dial", "unix", listen(t, "unix", address)))
				fails(t, l, clientCommand(t, "dial", "unix", address), "local sockets", sandbox.Policy{})
			}
			fails(t, l, clientCommand(t, "pair", "unixgram", echo(t, "unixgram", "../log")), "sandbox",
				sandbox.Policy{})
			allowed(t, l, clientCommand(t, "pair", "unix", "-"))
			allowed(t, l, clientCommand(t, "dial", "tcp", listen(t, "tcp", "127.0.0.1:0")))
			allowed(t, l, clientCommand(t, "dial", "udp", echo(t, "udp", "127.0.0.1:0")))

			for _, address := range []string{"own", "@" + rand.Text()} {
				if command := clientCommand(t, "serve", "unix", address); sandbox.OwnSocketsWork() {
					allowed(t, l, command)
				} else {
					fails(t, l, command, "local sockets", sandbox.Policy{})
				}
			}
		})
	}
}

func brokeredWorld(t *testing.T) world {
	w := newWorld(t)
	sandbox.Pretend(t, sandbox.Oldest, false)
	if !sandbox.Brokered() {
		t.Skip("this system does not let Belay broker sockets")
	}
	t.Chdir(w.workspace) // a socket's path must be short
	return w
}

func TestOnOlderKernelsCommandsReachTheirJobsButNoOtherSessions(t *testing.T) {
	w := brokeredWorld(t)
	l, other := w.launcher(t), w.launcher(t)
	for _, address := range []string{"job", "@" + rand.Text()} {
		job, err := l.Start(clientCommand(t, "hold", "unix", address))
		require.NoError(t, err)
		require.Eventually(t, func() bool { return job.Output() != "" }, time.Minute, time.Millisecond)
		dial := clientCommand(t, "dial", "unix", address)
		allowed(t, l, dial)
		fails(t, other, dial, "local sockets", sandbox.Policy{})

		job.Stop()
		assert.Contains(t, allowed(t, l, "! "+dial), "connection refused", "programs clear a stale socket by this")
	}
	assert.Contains(t, allowed(t, l, "! "+clientCommand(t, "dial", "unix", "none")), "no such file")
	allowed(t, l, clientCommand(t, "serve", "unixpacket", "/proc/self/cwd/packets"))
	allowed(t, l, clientCommand(t, "private", "tcp", listen(t, "tcp", "127.0.0.1:0")))
}

func TestOnOlderKernelsNoLinkLeadsToAnothersSocket(t *testing.T) {
	l := brokeredWorld(t).launcher(t)
	allowed(t, l, clientCommand(t, "swap", "unix", listen(t, "unix", "../bus")))

	// A name that was once the command's own is no longer so.
	allowed(t, l, clientCommand(t, "serve", "unix", "agent"))
	listen(t, "unix", "agent")
	fails(t, l, clientCommand(t, "dial", "unix", "agent"), "local sockets", sandbox.Policy{})
	fails(t, l, "ln agent hard; "+clientCommand(t, "dial", "unix", "hard"), "local sockets", sandbox.Policy{})
	fails(t, l, clientCommand(t, "dial", "unixgram", echo(t, "unixgram", "log")), "local sockets", sandbox.Policy{})
	assert.NotContains(t, allowed(t, l, "ls -l /proc/self/fd/"), "seccomp")
}

func TestWithoutABrokerOlderKernelsRefuseEveryLocalSocket(t *testing.T) {
	w := newWorld(t)
	sandbox.Pretend(t, sandbox.Oldest, false)
	sandbox.RefuseBroker(t)
	l := w.launcher(t)
	fails(t, l, clientCommand(t, "serve", "unix", "own"), "local sockets", sandbox.Policy{})
	allowed(t, l, clientCommand(t, "serve", "tcp", "127.0.0.1:0"))
	assert.Contains(t, strings.Join(sandbox.Describe(), " "), "Their own fail too")
}

func TestOfflineCommandsReachOnlyTheirOwnServers(t *testing.T) {
	for kernel, abi := range sandbox.Kernels {
		for _, namespaces := range []bool{true, false} {
			t.Run(fmt.Sprint(kernel, ", namespaces ", namespaces), func(t *testing.T) {
				w := newWorld(t)
				w.offline = true
				sandbox.Pretend(t, abi, namespaces)
				l, policy := w.launcher(t), sandbox.Policy{Offline: true}
				fails(t, l, clientCommand(t, "dial", "tcp", listen(t, "tcp", "127.0.0.1:0")), "network switched off",
					policy)
				fails(t, l, clientCommand(t, "dial", "udp", echo(t, "udp", "127.0.0.1:0")), "network switched off",
					policy)
				assert.Equal(t, fmt.Sprint(os.Getuid()), allowed(t, l, "id -u"))
				assert.Contains(t, allowed(t, l, "cat /proc/self/status"), "CapAmb:\t0000000000000000")

				if sandbox.OwnSocketsWork() {
					allowed(t, l, clientCommand(t, "serve", "unix", "own"))
				}

				description := strings.Join(sandbox.Describe(), " ")
				if command := clientCommand(t, "serve", "tcp", "127.0.0.1:0"); sandbox.OwnServersWork() {
					t.Log("commands have a network of their own")
					allowed(t, l, command)
					assert.Contains(t, description, "only the servers that it starts")
				} else {
					fails(t, l, command, "network switched off", policy)
					assert.Contains(t, description, "cannot use even its own servers")
				}
			})
		}
	}
}
