package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"belay/internal/base/secret"
)

// oauthPatience bounds each request to an authorization server.
const oauthPatience = 30 * time.Second

// Logins keeps the tokens of the servers that the user has signed in to, as
// providers' keys are kept. A token belongs to one URL. A nil Logins has none.
type Logins struct {
	keys secret.Keys
	seen sync.Map // every secret that this process has handled
}

// OpenLogins returns those in the folder of Belay's settings. It reads nothing.
func OpenLogins(dir string) *Logins { return &Logins{keys: secret.Open(dir)} }

// login is a token, with all that is needed to renew it.
type login struct {
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Token        *oauth2.Token    `json:"token"`
}

// keyName does not show the URL, which may hold a key itself.
func keyName(address string) string { return "mcp:" + digest(address)[:32] }

// Address returns the URL that a server's token would belong to. It is "" for
// a server that takes none: a program, or one that has a header of its own.
func Address(d Definition, o Options) string { return expand(d, o).loginAddress() }

func (d Definition) loginAddress() string {
	for name, value := range d.Headers {
		if strings.EqualFold(name, "Authorization") && value != "" {
			return ""
		}
	}
	if d.Transport != HTTP {
		return ""
	}
	return d.URL
}

// Has reports whether the user is signed in. It does not touch the keyring.
func (l *Logins) Has(address string) bool {
	if l == nil || address == "" {
		return false
	}
	place, _ := l.keys.Where(keyName(address)) // doctor reports a damaged file
	return place != ""
}

// Forget removes a server's tokens.
func (l *Logins) Forget(ctx context.Context, address string) error {
	if !l.Has(address) {
		return nil
	}
	return l.exclusively(ctx, func() error { return l.keys.Forget(keyName(address)) })
}

// exclusively keeps processes from renewing at once, since a refresh token may
// work only once, and from saving a token that was just forgotten.
func (l *Logins) exclusively(ctx context.Context, change func() error) error {
	lock := flock.New(filepath.Join(filepath.Dir(l.keys.Path()), "mcp-login.lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return change()
}

func (l *Logins) load(address string) (in login, err error) {
	text, place, err := l.keys.Get(keyName(address))
	if err != nil && place == secret.Keyring {
		return in, errors.New("its token cannot be read from the system keyring. Unlock that, or sign in again")
	}
	if err != nil {
		return in, err
	}
	if json.Unmarshal([]byte(text), &in) != nil || in.Token == nil {
		return in, errors.New("its token is missing or damaged. Sign in again")
	}
	l.remember(in)
	return in, nil
}

func (l *Logins) save(address string, in login) error {
	l.remember(in)
	data, err := json.Marshal(in)
	if err == nil {
		_, err = l.keys.Set(keyName(address), string(data))
	}
	return err
}

func (l *Logins) remember(in login) {
	for _, value := range []string{in.ClientSecret, in.Token.AccessToken, in.Token.RefreshToken} {
		if len(value) >= shortestKey {
			l.seen.Store(value, true)
		}
	}
}

func (l *Logins) secrets() (values []string) {
	if l != nil {
		for value := range l.seen.Range {
			values = append(values, fmt.Sprint(value))
		}
	}
	return values
}

// Tokens returns those used so far, which no other output may show either.
func (h *Hub) Tokens() []string { return h.options.Logins.secrets() }

// redact hides tokens in what a server says.
func (l *Logins) redact(text string) string {
	for _, value := range l.secrets() {
		text = strings.ReplaceAll(text, value, "[token]")
	}
	return text
}

// token returns the stored token, renewed if it has run out or is the one that
// the server rejected. One that cannot be renewed is returned as it is, for the
// server to judge.
func (l *Logins) token(ctx context.Context, address, rejected string) (token *oauth2.Token, err error) {
	err = l.exclusively(ctx, func() error {
		in, err := l.load(address)
		token = in.Token
		if err != nil || token.RefreshToken == "" || token.Valid() && token.AccessToken != rejected {
			return err
		}
		config := oauth2.Config{
			ClientID: in.ClientID, ClientSecret: in.ClientSecret,
			Endpoint: oauth2.Endpoint{TokenURL: in.TokenURL, AuthStyle: in.AuthStyle},
		}
		// To give up halfway could use the refresh token up, and lose its successor.
		renewing := context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, oauthClient())
		in.Token, err = config.TokenSource(renewing, &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < 500 {
			return nil
		}
		if err != nil {
			return fmt.Errorf("its token could not be renewed: %w", err)
		}
		token = in.Token
		return l.save(address, in)
	})
	return token, err
}

func oauthClient() *http.Client {
	return &http.Client{
		Timeout: oauthPatience, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	}
}
