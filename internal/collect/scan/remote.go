package scan

import (
	"bytes"
	"slices"
	"strings"
)

// findRemoteScripts finds, in text that need not parse as shell, a download that is handed to an interpreter.
// Each form has a "|" or a "(", so only the words next to those are looked at.
func findRemoteScripts(rec *recorder, text []byte) {
	for _, anchor := range []byte("|(") {
		lines := lineCounter{text: text}
		for offset := 0; ; {
			found := bytes.IndexByte(text[offset:], anchor)
			if found < 0 {
				break
			}
			offset += found + 1
			if !mayRunDownload(anchor, text[offset:]) {
				continue
			}
			start, end := logicalLine(text, offset)
			for _, host := range remoteScriptHosts(string(text[start:end])) {
				rec.onLine(lines.lineOf(start)).runsDownload(host)
			}
			offset = end
		}
	}
}

// mayRunDownload looks at the word after the anchor.
func mayRunDownload(anchor byte, after []byte) bool {
	start := 0
	for start < len(after) && (after[start] == ' ' || after[start] == '\t' || after[start] == '\\' || after[start] == '\r' ||
		after[start] == '\n' && bytes.IndexByte(after[max(start-2, 0):start], '\\') >= 0) {
		start++
	}
	end := start
	for end < len(after) && end-start < 24 && (isNameByte(after[end]) || after[end] == '/' || after[end] == '-') {
		if end++; after[end-1] == '/' {
			start = end
		}
	}
	switch word := after[start:end]; string(word) {
	case "":
		return false
	case "curl", "wget", "irm", "iwr", "Invoke-RestMethod", "Invoke-WebRequest", "New-Object", "new-object":
		return anchor == '('
	case "sudo", "doas", "env", "iex", "IEX", "Invoke-Expression":
		return anchor == '|'
	default:
		return anchor == '|' && len(word) > 1 && (interpreterFormat(string(word)) != formatData ||
			end < len(after) && after[end] == '=')
	}
}

// logicalLine returns the bounds of the line at offset, with the lines that backslashes join to it.
func logicalLine(text []byte, offset int) (start, end int) {
	continues := func(newline int) bool {
		return bytes.HasSuffix(bytes.TrimSuffix(text[:newline], []byte("\r")), []byte(`\`))
	}
	start = bytes.LastIndexByte(text[:offset], '\n')
	for start >= 0 && continues(start) {
		start = bytes.LastIndexByte(text[:start], '\n')
	}
	for end = offset; end < len(text) && (text[end] != '\n' || continues(end)); {
		end++
	}
	return start + 1, end
}

// remoteScriptHosts goes through a line's commands, each of which may be in a code span.
func remoteScriptHosts(line string) (hosts []string) {
	line = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", `\|`, "|", "||", ";", "&&", ";").Replace(line)
	for command := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '`' || r == ';' }) {
		download := ""
		for stage := range strings.SplitSeq(command, "|") {
			words := strings.FieldsFunc(stage, func(r rune) bool { return strings.ContainsRune(" \t\r\"')", r) })
			if download != "" && runsInput(words) {
				hosts, download = append(hosts, download), ""
			}
			if before, host := findDownload(words); host != "" && runsSubstitution(before) {
				hosts = append(hosts, host)
			} else if host != "" {
				download = host
			}
		}
	}
	return hosts
}

// findDownload returns the host of a download that names one, or a variable, with the words up to it.
// So "never run curl | sh" is none.
func findDownload(words []string) (before []string, host string) {
	start := slices.IndexFunc(words, func(word string) bool {
		name := strings.ToLower(word[strings.LastIndexAny(word, "(/")+1:])
		return listed("curl curl.exe wget irm iwr invoke-restmethod invoke-webrequest new-object", name)
	})
	if start < 0 {
		return nil, ""
	}
	for _, word := range words[start+1:] {
		name, _, hasPath := strings.Cut(word, "/")
		switch {
		case hasScheme(word):
			return words[:start+1], hostOf(word)
		case strings.HasPrefix(word, "$") || strings.HasPrefix(word, "<"):
			host = anything
		case host == "" && word[0] != '-' && strings.Contains(strings.Trim(name, "."), ".") && (hasPath || word == words[len(words)-1]):
			host = hostOf(word)
		}
	}
	return words[:start+1], host
}

// runsInput is true of an interpreter that takes its program from a pipe.
func runsInput(words []string) bool {
	for len(words) > 0 {
		name := programName(strings.TrimRight(words[0], ".,:"))
		if wrapped, ok := unwrap(name, words[1:]); ok {
			words = wrapped
			continue
		}
		if strings.Contains(words[0], "=") {
			words = words[1:]
			continue
		}
		language := interpreterFormat(name)
		if language == formatData {
			return isInvokeExpression(name)
		}
		// What follows may be the rest of a sentence, so a script must look like a file.
		source, file := findProgram(language, words[1:])
		return source == fromStdin || source == fromFile && file != "" && !strings.ContainsAny(strings.TrimRight(file, ".,"), "./$")
	}
	return false
}

func isInvokeExpression(word string) bool {
	return strings.EqualFold(word, "iex") || strings.EqualFold(word, "Invoke-Expression")
}

// runsSubstitution is true of words such as `bash <(curl`, `sh -c $(curl`, `eval $(curl` and `iex (irm`.
func runsSubstitution(words []string) bool {
	attached, _, opens := strings.Cut(words[len(words)-1], "(")
	if !opens || isInvokeExpression(attached) {
		return opens
	}
	flags := ""
	for _, word := range slices.Backward(words[:len(words)-1]) {
		if word[0] == '-' || word == "<" {
			flags += word[len(word)-1:]
			continue
		}
		if listed("eval source .", word) || isInvokeExpression(word) {
			return true
		}
		return interpreterFormat(programName(word)) != formatData && (attached == "<" || strings.ContainsAny(flags, "ce"))
	}
	return false
}
