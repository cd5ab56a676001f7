package acpclient

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"belay/internal/base/diag"
)

const (
	serverName = "belay"
	// tokenTime is how long a connection may take to show the token.
	tokenTime = 10 * time.Second
)

// toolServer serves Belay's tools over MCP to the bridges that an agent starts.
// A nil one serves nothing.
type toolServer struct {
	executable string
	token      string
	server     *mcp.Server
	listener   net.Listener
	stop       context.CancelFunc
	running    sync.WaitGroup
}

func serveTools(tools []Tool, current func() *turn) (*toolServer, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("Belay cannot find its own executable: %w", err)
	}
	s := &toolServer{
		executable: executable, token: rand.Text(),
		server: mcp.NewServer(&mcp.Implementation{Name: serverName, Title: "Belay", Version: "1"}, nil),
	}
	for _, tool := range tools {
		var schema struct{ Type string }
		decodeLeniently(tool.Schema, &schema)
		if schema.Type != "object" { // the SDK would panic
			return nil, fmt.Errorf("the schema of the tool %s is not that of an object", tool.Name)
		}
		s.server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema},
			func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text, err := current().use(ctx, tool, r.Params.Arguments)
				if err != nil {
					text = err.Error()
				}
				return &mcp.CallToolResult{
					Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil,
				}, nil
			})
	}
	s.listener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("Belay cannot offer its tools: %w", err)
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.running.Go(func() { s.accept(ctx) })
	return s, nil
}

// use runs a tool after the updates that have been read. One that the agent
// sent just before may still be on its way, since it comes over another connection.
func (t *turn) use(request context.Context, tool Tool, arguments []byte) (string, error) {
	ready, admitted := t.enter(func() {})
	if !admitted {
		return "", errors.New("Belay's tools work only during a turn.")
	}
	defer t.leave()
	defer diag.Recover(t.prompt) // this runs in a goroutine of the MCP library's
	ctx, release := t.within(request)
	defer release()
	<-ready
	if ctx.Err() != nil || t.prompt.Err() != nil {
		return "", errors.New("The turn was stopped.")
	}
	if !present(arguments) {
		arguments = []byte("{}")
	}
	return tool.Run(ctx, string(arguments))
}

func (s *toolServer) accept(ctx context.Context) {
	defer diag.Recover(ctx)
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.running.Go(func() { s.serve(ctx, conn) })
	}
}

func (s *toolServer) serve(ctx context.Context, conn net.Conn) {
	defer diag.Recover(ctx)
	hangUp := func() { _ = conn.Close() } // it may be closed already
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	impatient := time.AfterFunc(tokenTime, hangUp)
	token := make([]byte, len(s.token))
	_, err := io.ReadFull(conn, token)
	impatient.Stop()
	if err == nil && subtle.ConstantTimeCompare(token, []byte(s.token)) == 1 {
		_ = s.server.Run(ctx, &mcp.IOTransport{Reader: conn, Writer: conn}) // the agent reports a server that it loses
	}
}

// servers is what a session is handed.
func (s *toolServer) servers() []acp.McpServer {
	if s == nil {
		return []acp.McpServer{}
	}
	return []acp.McpServer{{Stdio: &acp.McpServerStdio{
		Name: serverName, Command: s.executable, Args: []string{bridgeArgument},
		Env: []acp.EnvVariable{
			{Name: addressVariable, Value: s.listener.Addr().String()}, {Name: tokenVariable, Value: s.token},
		},
	}}}
}

func (s *toolServer) close() {
	if s != nil {
		s.stop()
		_ = s.listener.Close() // it holds nothing that could be lost
		s.running.Wait()
	}
}
