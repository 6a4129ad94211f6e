package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Record is one saved result. Judged is false for a bare fact document, which has no decision.
type Record struct {
	// Audit has its Host, or the file's name in its place. Other fields may be filled only when reading ends.
	Audit *Audit
	decision.Result
	Judged bool
}

// ReadFile streams a file of reports, fleet documents, result lines or fact documents, in any mix, and
// returns the audits that it held. An error names the file, and can come after some records were visited.
// The path "-" is standard input.
func ReadFile(path string, visit func(Record) error) ([]*Audit, error) {
	return (&reader{name: path, visit: visit}).readFile(io.Discard)
}

const howToSave = "save one with `skillvisa audit --format json --output FILE`"

var (
	errNotAReport = errors.New("not a skillvisa report; " + howToSave)
	errIncomplete = errors.New(`a result lacks its "skill" or "decision"`)
)

type reader struct {
	name  string
	visit func(Record) error
	memo  *memo

	*scanner
	audits []*Audit
	// loose holds the audits that single lines belong to.
	loose   map[string]*Audit
	records int
}

// readFile also passes the file's bytes to tee.
func (r *reader) readFile(tee io.Writer) ([]*Audit, error) {
	if r.name == "-" {
		return r.read(io.TeeReader(os.Stdin, tee))
	}
	file, err := safefs.OpenFile(r.name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, safefs.Cause(err))
	}
	defer file.Close()
	return r.read(io.TeeReader(file, tee))
}

func (r *reader) read(source io.Reader) ([]*Audit, error) {
	r.scanner, r.loose = newScanner(textfile.NewReader(source)), map[string]*Audit{}
	for documents := 0; ; documents++ {
		first, err := r.peek()
		switch {
		case errors.Is(err, io.EOF) && documents > 0:
			return r.audits, nil
		case errors.Is(err, io.EOF):
			err = errors.New("the file is empty; " + howToSave)
		case err == nil && first == '[':
			if err = r.array(r.document); err == nil && len(r.audits) == 0 {
				err = errNotAReport
			}
		case err == nil && first != '{' && documents == 0:
			err = errNotAReport
		case err == nil:
			err = r.document()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, r.explain(err))
		}
	}
}

func (r *reader) explain(err error) error {
	where := ""
	if r.records > 0 {
		where = fmt.Sprintf(" after result %d", r.records)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("%w: %w", errSyntax, syntax.Err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s%s", mismatch.Field, mismatch.Value, where)
	}
	switch {
	case errors.Is(err, errTooLarge):
		return errTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the file is cut short%s; copy it again", where)
	case errors.Is(err, errSyntax):
		return fmt.Errorf("%w%s; save or copy it again", err, where)
	}
	return safefs.Cause(err)
}

// envelope is any document or result, but for its list of results.
type envelope struct {
	decision.Report
	Policies []decision.Policy  `json:"policies"`
	Audits   []SavedAudit       `json:"audits"`
	Skill    *facts.Skill       `json:"skill"`
	Decision *decision.Decision `json:"decision"`
	Copies   []SavedCopy        `json:"copies"`
}

// document reads one top-level object. Its keys may be in any order.
func (r *reader) document() error {
	var doc envelope
	var streamed *results
	// Should this prove to be a fact document, these are its members.
	others := map[string]json.RawMessage{}
	err := r.object(func(key string) (err error) {
		switch _, isFact := jsonFields[facts.Skill]()[key]; {
		case key == "results" && streamed != nil:
			return errors.New(`"results" is given twice`)
		case key == "results":
			streamed, err = r.results(&doc)
		case isFact && key != "schema":
			var text jsontext.Value
			text, err = r.ReadValue()
			others[key] = json.RawMessage(text.Clone())
		default:
			err = r.member(&doc, key)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case streamed != nil:
		return streamed.finish(&doc)
	case doc.Schema == facts.Schema:
		doc.Skill, doc.Decision = &facts.Skill{Schema: facts.Schema}, nil
		if err := r.overlay(doc.Skill, others); err != nil {
			return err
		}
	case doc.Schema == decision.ReportSchema || doc.Schema == FleetSchema:
		return errors.New(`the report has no "results"`)
	case doc.Schema != ResultSchema && (doc.Schema != "" || doc.Decision == nil):
		return unknownSchema(doc.Schema)
	case doc.Decision == nil:
		return errIncomplete
	}
	return r.line(&doc)
}

// member reads the value of one key. A skill is read fact by fact, as only some differ between hosts.
func (r *reader) member(doc *envelope, key string) error {
	if key != "skill" {
		return readField(r, doc, key)
	}
	doc.Skill = new(facts.Skill)
	return r.object(func(key string) error { return readField(r, doc.Skill, key) })
}

func readField[T any](r *reader, into *T, key string) error {
	text, err := r.ReadValue()
	if err != nil {
		return err
	}
	return setField(r.memo, into, key, text)
}

func (r *reader) overlay(skill *facts.Skill, members map[string]json.RawMessage) error {
	for key, text := range members {
		if err := setField(r.memo, skill, key, text); err != nil {
			return err
		}
	}
	return nil
}

// setField decodes one member of a struct. A key from a later version is passed over.
func setField[T any](m *memo, into *T, key string, text []byte) error {
	index, known := jsonFields[T]()[key]
	if !known {
		return nil
	}
	// These never repeat, so remembering them would only take memory.
	if key == "path" || key == "copies" || key == "audits" {
		m = nil
	}
	err := m.decode(text, reflect.ValueOf(into).Elem().FieldByIndex(index))
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		mismatch.Field = strings.TrimSuffix(key+"."+mismatch.Field, ".")
	} else if when, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q under %s is not a time; write it as 2026-12-01T09:30:00Z", when.Value, key)
	}
	return err
}

// line handles a document that is one result or one fact document.
func (r *reader) line(doc *envelope) error {
	origin := doc.origin(r.name)
	key := fmt.Sprint(origin)
	if r.loose[key] == nil {
		r.loose[key] = origin.audit()
		r.audits = append(r.audits, r.loose[key])
	}
	record := Record{Audit: r.loose[key], Result: decision.Result{Skill: doc.Skill}, Judged: doc.Decision != nil}
	if record.Judged {
		record.Decision, record.Audit.Policy.Digest = *doc.Decision, doc.Decision.PolicyDigest
	}
	return r.emit(record)
}

func (doc *envelope) origin(defaultHost string) Origin {
	return Origin{cmp.Or(doc.Host, defaultHost), doc.Time, doc.Version, doc.Project, doc.Scope}
}

// emit counts the summary again, so that a report cannot claim other totals than its results give.
func (r *reader) emit(record Record) error {
	if record.Skill == nil {
		return errIncomplete
	}
	r.records++
	if record.Judged {
		record.Audit.Summary.Add(&record.Decision)
	}
	return r.visit(record)
}

func unknownSchema(schema string) error {
	if strings.HasPrefix(schema, "skillvisa.") {
		return fmt.Errorf("this version of skillvisa cannot read the schema %q as a report", schema)
	}
	return errNotAReport
}
