package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"belay/internal/base/text"
)

var (
	// A setting holds a secret if its name, up to one of its words, ends as one of these.
	secretEndings = strings.Fields(`token secret password passwd passphrase credential credentials
		apikey accesskey secretkey privatekey`)
	// So it does with one of these words.
	secretWords = strings.Fields(`pass pw pwd`)
	// These have other meanings too, so the value must look random as well.
	doubtfulWords = strings.Fields(`key keys tokens secrets pat auth authorization salt pepper cookie dsn webhook`)
	// It only tells of one if its name ends in one of these.
	aboutWords = strings.Fields(`file path dir folder id name user username email host port sock socket domain
		endpoint type method mode provider backend store helper header prefix algorithm alg region audience issuer
		scope scopes ttl expiry expiration timeout length size enabled required command cmd version`)
	keyExtensions = strings.Fields(`.json .pem .key .crt .p8 .p12 .pfx .jks .txt .yml .yaml`)
	switchValues  = strings.Fields(`true false yes no on off none null nil undefined required optional`)

	wordOfName = text.LazyRegexp(`[A-Z]?[a-z]+|[A-Z]+`)
	// settingInText takes the forms of JSON, YAML, TOML, INI, queries and connection strings.
	settingInText = text.LazyRegexp(`([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s;&{\[]+))`)
)

// isSecret judges a setting chiefly by its name.
func (s setting) isSecret() bool {
	words := wordOfName().FindAllString(s.name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	if len(words) == 0 || isPublic(s.name) || slices.Contains(aboutWords, words[len(words)-1]) {
		return false
	}
	soFar := ""
	for _, word := range words {
		soFar += word
		endsSo := func(end string) bool { return strings.HasSuffix(soFar, end) }
		if slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, endsSo) {
			return true
		}
		if slices.Contains(doubtfulWords, word) && changes(s.value) >= 3 {
			return true
		}
	}
	return false
}

func isPublic(name string) bool {
	upper := strings.ToUpper(name)
	return strings.Contains(upper, "PUBLIC") || strings.Contains(upper, "PUBLISHABLE") || name == "PWD"
}

// learn adds whatever is secret in a setting.
func (k *known) learn(s setting) {
	s.value = strings.TrimSpace(s.value)
	if s.value == "" {
		return
	}
	for _, found := range shapes(s.value) {
		k.addIfStrong(s.value[found.start:found.end])
	}
	switch {
	case strings.Contains(s.value, "PRIVATE KEY"): // shapes has found its lines
	case strings.Contains(s.value, "://"):
		k.learnURL(s)
	case strings.HasPrefix(s.value, "{"):
		k.learnText(s.value)
	case s.isSecret():
		k.learnSecret(s)
	case strings.Contains(s.value, "="): // such as Server=db;Password=…
		k.learnText(s.value)
	}
}

// learnText learns the settings in a text of any usual format.
func (k *known) learnText(text string) {
	for _, match := range settingInText().FindAllStringSubmatch(text, -1) {
		k.learn(setting{match[1], match[2] + match[3] + match[4]})
	}
}

func (k *known) learnURL(s setting) {
	_, address, _ := strings.Cut(s.value, "://")
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		// It is not parsed, since a password is often put in with its signs unescaped.
		user, password, _ := strings.Cut(address[:at], ":")
		unescaped, _ := url.PathUnescape(password) // if it fails, there is nothing more to learn
		k.addIfStrong(password)
		k.addIfStrong(unescaped)
		if isGenerated(user) {
			k.add(user)
		}
		address = address[at:]
	}
	place, parameters := address, ""
	if i := strings.IndexAny(address, "?;"); i >= 0 {
		place, parameters = address[:i], address[i:]
	}
	k.learnText(parameters)
	if s.isSecret() {
		for _, part := range strings.Split(place, "/")[1:] {
			if isGenerated(part) {
				k.add(part)
			}
		}
	}
}

// learnSecret adds a value that its name calls a secret.
func (k *known) learnSecret(s setting) {
	if isOrdinary(s.value) {
		return
	}
	for line := range strings.Lines(s.value) {
		line = strings.TrimSpace(line)
		if !k.addIfStrong(line) && len(line) >= 4 && !strings.HasPrefix(line, "-----") {
			k.addWeak(setting{s.name, line})
		}
	}
	// Docker and npm keep "user:password" in base64.
	if decoded, err := base64.StdEncoding.DecodeString(s.value); err == nil {
		_, password, _ := strings.Cut(string(decoded), ":")
		if !strings.ContainsFunc(password, func(r rune) bool { return r < ' ' || r > '~' }) {
			k.addIfStrong(password)
		}
	}
}

func isOrdinary(value string) bool {
	isPath := isFilePath(value) && (strings.Contains(value, ".") || !isGenerated(value)) // base64 may begin with /
	isSmallNumber := len(value) < 6 && strings.Trim(value, "0123456789.") == ""
	// A generated password may begin as a placeholder does, with < or $.
	isStock := !isPassword(value) && changes(value) < 4 || strings.Contains(value, "${")
	return isStock || isPath || isSmallNumber || slices.Contains(switchValues, strings.ToLower(value))
}

func isFilePath(value string) bool {
	beginsSo := func(start string) bool { return strings.HasPrefix(value, start) }
	isRooted := slices.ContainsFunc([]string{"/", "./", "../", "~/"}, beginsSo) || strings.Index(value, `:\`) == 1
	return isRooted || slices.Contains(keyExtensions, path.Ext(value))
}

// shellSpecial matches what `printf %q` puts a backslash before.
var shellSpecial = text.LazyRegexp(`[^\w@%+=:./~#-]`)

// addIfStrong adds a value that would not stand in ordinary output by accident, in
// the forms in which programs print it.
func (k *known) addIfStrong(value string) bool {
	const passphrase = 16
	strong := len(value) >= passphrase || len(value) >= shortestKnown && changes(value) > 0
	if !strong || isOrdinary(value) || strings.HasPrefix(value, "-----") {
		return false
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	k.add(value)
	k.add(string(quoted[1 : len(quoted)-1]))
	k.add(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value))
	k.add(url.QueryEscape(value))
	k.add(shellSpecial().ReplaceAllString(value, `\$0`))
	if words := strings.Fields(value); len(words) > 1 { // which a shell prints apart
		for _, word := range words {
			if changes(word) >= 3 {
				k.add(word)
			}
		}
	}
	return true
}
