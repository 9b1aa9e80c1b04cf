package clientkit

import (
	"slices"
	"strings"
)

// An option is how one program takes a password.
type option struct {
	// flags are separated by spaces.
	flags string
	// joined is set where the value is a password only if no space comes before it.
	joined bool
	// after, if set, is what parts a user's name from the password.
	after string
}

// optionOf returns the option of the program that a word names. Programs that
// give the same flags another meaning are known too, and have none.
func optionOf(word, previous string) (o option, known bool) {
	switch word {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlshow", "mysqlcheck", "mysqlsh", "mysqlpump", "mysqlbinlog",
		"mysqlslap", "mysql_upgrade", "mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "rar", "unrar":
		return option{flags: "-p", joined: true}, true
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "cypher-shell",
		"rabbitmqadmin", "twine", "useradd", "usermod":
		return option{flags: "-p"}, true
	case "login":
		tools := []string{"docker", "podman", "buildah", "skopeo", "nerdctl", "oras", "registry", "az", "oc", "cf"}
		return option{flags: "-p"}, slices.Contains(tools, previous)
	case "redis-cli", "redis-benchmark", "valkey-cli", "keydb-cli":
		return option{flags: "-a"}, true
	case "sqlcmd", "bcp", "osql", "zip", "unzip", "mosquitto_pub", "mosquitto_sub", "ipmitool":
		return option{flags: "-P"}, true
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd":
		return option{flags: "-w"}, true
	case "ssh-keygen":
		return option{flags: "-N -P"}, true
	case "curl":
		return option{flags: "-u -su -sSu -iu -ku -vu -U --user --proxy-user", after: ":"}, true
	case "http", "https", "xh":
		return option{flags: "-a --auth", after: ":"}, true
	case "openssl":
		return option{flags: "-pass -passin -passout -password", after: "pass:"}, true
	case "smbclient", "rpcclient":
		return option{flags: "-U --user", after: "%"}, true
	case "lftp":
		return option{flags: "-u", after: ","}, true
	case "ssh", "scp", "mkdir", "cp", "docker", "find", "psql":
		return option{}, true
	}
	return option{}, false
}

// A command is the command line that a scan is in. Carrying it along spares a
// search of the line at each program's name, which would not be linear.
type command struct {
	option
	// quote is the one that an argument has opened, if any.
	quote    byte
	previous string
}

// pass takes in text[at], which is no part of a word.
func (c *command) pass(text string, at int) {
	if c.flags == "" {
		return
	}
	switch b, before := text[at], text[:at]; {
	case b == c.quote && b != 0:
		c.quote = 0
	case c.quote != 0:
	case b == '"' || b == '\'':
		if endsWithAny(before, " =") {
			c.quote = b
		}
	case b == '\n' && strings.HasSuffix(strings.TrimSuffix(before, "\r"), `\`):
	case b == '\n', b == ';', b == '|', b == '`', b == '&' && endsWithAny(before, " &"):
		*c = command{}
	}
}

// password takes in the word text[start:end], and returns the bounds of a
// password that it is the flag of, or an empty range.
func (c *command) password(text string, start, end int) (from, to int) {
	word, before, previous := text[start:end], text[:start], c.previous
	c.previous = word
	if word[0] != '-' {
		called := startsWithAny(strings.TrimPrefix(text[end:], ".exe"), " \t\"'") && (!endsWithAny(before, "/") || strings.HasSuffix(before, "bin/"))
		if o, known := optionOf(word, previous); known && called && (c.quote == 0 || o.flags != "") {
			c.option, c.quote = o, 0
		}
		return 0, 0
	}
	if !endsWithAny(before, " \t\n\"'") {
		return 0, 0
	}
	for flag := range strings.FieldsSeq(c.flags) {
		if word == flag || len(flag) == len("-p") && strings.HasPrefix(word, flag) {
			return c.value(text, start+len(flag))
		}
	}
	if c.flags == "" && (word == "-u" || word == "-U" || word == "--user" || word == "--username") {
		from, to = passwordAfterUser(text[end:])
		return end + from, end + to
	}
	return 0, 0
}

// passwordAfterUser finds the password in " name -p password", which follows a
// user's flag. The program is unknown, so -p may be a port or a project instead.
func passwordAfterUser(rest string) (from, to int) {
	if !strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, " -") {
		return 0, 0
	}
	at := 1 + span(rest[1:], func(c byte) bool { return c > ' ' })
	flag := prefixLen(rest[at:], " -p ", " -P ")
	if flag == 0 {
		return 0, 0
	}
	if from, to = argumentAt(rest, at+flag); !looksChosen(rest[from:to]) {
		return 0, 0
	}
	return from, to
}

// value returns the password in the argument that follows a flag at text[:at].
func (c *command) value(text string, at int) (from, to int) {
	// A quote there closes the flag's own, as in a list of arguments.
	if c.quote != 0 && startsWithAny(text[at:], string(c.quote)) {
		if at++; c.joined || !startsWithAny(text[at:], ",") {
			return 0, 0
		}
		at++
	}
	gap := span(text[at:], isBlank)
	if gap > 0 && (c.joined || startsWithAny(text[at+gap:], "-")) {
		return 0, 0
	}
	if at += gap; c.after != "" && startsWithAny(text[at:], "=") {
		at++
	}
	from, to = argumentAt(text, at)
	after := c.after
	// The flag is spent, or "sshpass -p word tool -p 22" would lose its port.
	if c.quote = 0; c.flags == "-p" {
		*c = command{}
	}
	if after != "" {
		user, _, found := strings.Cut(text[from:to], after)
		if from += len(user) + len(after); !found {
			return 0, 0
		}
		if from == to && startsWithAny(text[to:], `"'`) && !startsWithAny(text[at:], `"'`) {
			from, to = argumentAt(text, to)
		}
	}
	if value := text[from:to]; isReference(value) || after == "" && isPortMap(value) {
		return 0, 0
	}
	return from, to
}

// argumentAt returns the bounds of a shell's argument, without its quotes.
func argumentAt(text string, at int) (from, to int) {
	if startsWithAny(text[at:], "`") { // it ends a span of code, or runs a command
		return at, at
	}
	from, to, _ = valueAt(text, at)
	return from, to
}

// isPortMap knows the "-p 3306:3306" of a container that is named for its program.
func isPortMap(value string) bool {
	return strings.Contains(value, ":") && strings.Trim(value, "0123456789.:") == ""
}

// pipedPassword finds what echo or printf gives to a program that reads a password.
func pipedPassword(rest string) (from, to int) {
	const mostArguments, reach = 3, 200
	at := 0
	for range mostArguments {
		gap := span(rest[at:], isBlank)
		if gap == 0 {
			break
		}
		from, to = argumentAt(rest, at+gap)
		at = to + span(rest[to:], func(c byte) bool { return c == '"' || c == '\'' || c == '\\' })
		if pipe := strings.IndexByte(rest[from:to], '|'); pipe >= 0 && at == to {
			to, at = from+pipe, from+pipe
		}
		reader, piped := strings.CutPrefix(rest[at+span(rest[at:], isBlank):], "|")
		if !piped {
			continue
		}
		if readsPassword(reader[:min(len(reader), reach)]) && !isReference(rest[from:to]) {
			return from, to
		}
		break
	}
	return 0, 0
}

func readsPassword(line string) bool {
	line = line[:span(line, func(c byte) bool { return strings.IndexByte("\n|;&`", c) < 0 })]
	inSudo := false
	for word := range strings.FieldsSeq(line) {
		switch {
		case word == "--password-stdin", word == "--passphrase-fd", word == "chpasswd", word == "passwd", word == "kinit":
			return true
		case inSudo && (word == "--stdin" || word[0] == '-' && strings.Contains(word, "S")):
			return true
		}
		inSudo = word == "sudo" || inSudo && word[0] == '-'
	}
	return false
}

// placedPassword finds a password that a program takes by its place in the line.
func placedPassword(program, rest string) (from, to int) {
	const reach = 200
	line := rest[:span(rest[:min(len(rest), reach)], func(c byte) bool { return strings.IndexByte("\n|;&>`", c) < 0 })]
	first, _, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	switch line = strings.TrimRight(line, " \r"); {
	case !strings.HasPrefix(line, " "):
	case program == "sudo" && strings.Contains(line, "<<<") && readsPassword(program+line):
		at := strings.Index(line, "<<<") + len("<<<")
		from, to = argumentAt(rest, at+span(rest[at:], isBlank))
	case program == "htpasswd" && strings.HasPrefix(first, "-") && strings.Contains(first, "b") && strings.Count(line, " ") > 2:
		from, to = argumentAt(rest, strings.LastIndexByte(line, ' ')+1)
	case program == "sqlplus" && strings.IndexByte(line, '/') > 0 && !strings.Contains(line, " /"):
		from, to = argumentAt(rest, strings.IndexByte(line, '/')+1)
		to = from + span(rest[from:to], func(c byte) bool { return c != '@' })
	}
	if isReference(rest[from:to]) {
		return 0, 0
	}
	return from, to
}
