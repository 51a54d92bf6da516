package xlsx

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/zipfile"
)

// workbook reads the parts of one file for the length of a call.
type workbook struct {
	reader  *source.Reader
	members map[string]zipfile.Place // by path in lower case
	// sheets has the visible ones first.
	sheets []sheet
	// from1904 is set for the date system of early Macs.
	from1904 bool
	// uncomputed says that the writer has left the formulas for a spreadsheet program to work out.
	uncomputed bool
	// exported says that Lakeglass wrote the file, so that its header is first and an empty row is one of NULLs.
	exported                bool
	stylesPath, stringsPath string

	styles []style
	// Shared string i is from ends[i-1] up to ends[i].
	strings []byte
	ends    []int

	kept memory.Tally
}

type sheet struct{ name, path string }

type relationship struct{ kind, target string }

// openWorkbook returns nil and no error if the zip is no workbook.
func openWorkbook(ctx context.Context, r *source.Reader) (*workbook, error) {
	members, err := zipfile.List(ctx, r)
	if err != nil {
		return nil, err
	}
	w := &workbook{reader: r, members: map[string]zipfile.Place{}, kept: memory.Tally{Account: r.Memory}}
	for _, m := range members {
		w.members[strings.ToLower(m.Path)] = m.Place
	}
	if _, isPackage := w.members["[content_types].xml"]; !isPackage {
		return nil, nil
	}
	if err := w.readSheets(ctx); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

// spend is called for all that is kept, which a small zip can make vast. Slices grow ahead of their need.
func (w *workbook) spend(bytes int) error { return w.kept.Spend(2 * bytes) }

func (w *workbook) close() { w.kept.Release() }

// errEnough ends a scan early.
var errEnough = errors.New("enough")

// scan visits each tag of a part.
func (w *workbook) scan(ctx context.Context, part string, visit func(s *scanner) error) error {
	place, found := w.members[strings.ToLower(part)]
	if !found {
		return damaged("the workbook lacks its part %s", part)
	}
	content, err := place.Open(ctx, w.reader)
	s := &scanner{in: content}
	for err == nil && s.next() {
		err = visit(s)
	}
	if s.err != nil || errors.Is(err, errEnough) {
		return s.err
	}
	return err
}

// relationships returns where a part points, by id.
func (w *workbook) relationships(ctx context.Context, part string) (map[string]relationship, error) {
	folder, name := path.Split(part)
	found := map[string]relationship{}
	return found, w.scan(ctx, folder+"_rels/"+name+".rels", func(s *scanner) error {
		if !s.opened("Relationship") {
			return nil
		}
		target, absolute := strings.CutPrefix(s.attribute("Target"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		found[s.attribute("Id")] = relationship{path.Base(s.attribute("Type")), target}
		return w.spend(64 + len(s.attributes))
	})
}

func targetOf(relationships map[string]relationship, kind string) string {
	for _, r := range relationships {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}

func (w *workbook) readSheets(ctx context.Context) error {
	related, err := w.relationships(ctx, "")
	if err != nil {
		return err
	}
	main := targetOf(related, "officeDocument")
	switch path.Base(main) {
	case "workbook.bin":
		return errors.New("binary workbooks (.xlsb) are not supported; save it as .xlsx")
	case "document.xml", "presentation.xml", ".":
		return errors.New("an Office file, but no workbook")
	}
	if related, err = w.relationships(ctx, main); err != nil {
		return err
	}
	w.stylesPath, w.stringsPath = targetOf(related, "styles"), targetOf(related, "sharedStrings")
	var hidden []sheet
	err = w.scan(ctx, main, func(s *scanner) error {
		if s.opened("calcPr") {
			w.uncomputed, _ = strconv.ParseBool(s.attribute("fullCalcOnLoad"))
		} else if s.opened("fileVersion") {
			w.exported = s.attribute("appName") == "Lakeglass"
		} else if s.opened("workbookPr") && !w.from1904 {
			w.from1904, _ = strconv.ParseBool(s.attribute("date1904"))
		}
		if !s.opened("sheet") || related[s.attribute("id")].kind != "worksheet" {
			return nil
		}
		if found := (sheet{s.attribute("name"), related[s.attribute("id")].target}); strings.HasSuffix(strings.ToLower(s.attribute("state")), "hidden") {
			hidden = append(hidden, found)
		} else {
			w.sheets = append(w.sheets, found)
		}
		if len(w.sheets)+len(hidden) > filelimit.Tables {
			return fmt.Errorf("it has more sheets than the limit of %d", filelimit.Tables)
		}
		return w.spend(64 + len(s.attributes))
	})
	w.sheets = append(w.sheets, hidden...)
	return err
}

// filledSheets passes over those without a value, which are mostly what a new workbook came with.
func (w *workbook) filledSheets(ctx context.Context) (filled []sheet, err error) {
	for _, candidate := range w.sheets {
		err := w.scan(ctx, candidate.path, func(s *scanner) error {
			if s.opened("v") || s.opened("is") || s.opened("f") {
				filled = append(filled, candidate)
			} else if !s.endsData() {
				return nil
			}
			return errEnough
		})
		if err != nil {
			return nil, inSheet(candidate.name, err)
		}
	}
	if len(filled) == 0 {
		return nil, errors.New("every sheet of the workbook is empty")
	}
	return filled, nil
}

func inSheet(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sheet %q: %w", name, err)
}

func namesOf(sheets []sheet) []string {
	names := make([]string, len(sheets))
	for i, s := range sheets {
		names[i] = s.name
	}
	return names
}

func (w *workbook) sheet(name string) (sheet, error) {
	if at := slices.IndexFunc(w.sheets, func(s sheet) bool { return strings.EqualFold(s.name, name) }); at >= 0 {
		return w.sheets[at], nil
	}
	return sheet{}, fmt.Errorf("it has no sheet %q, but %q", name, namesOf(w.sheets))
}

// readShared reads the strings and number formats that cells refer to.
func (w *workbook) readShared(ctx context.Context) error {
	if _, found := w.members[strings.ToLower(w.stringsPath)]; found {
		err := w.scan(ctx, w.stringsPath, func(s *scanner) error {
			if !s.opened("si") {
				return nil
			}
			start := len(w.strings)
			if !s.closes {
				w.strings = s.appendRichText(w.strings)
			}
			w.ends = append(w.ends, len(w.strings))
			return w.spend(8 + len(w.strings) - start)
		})
		if err != nil {
			return err
		}
	}
	if w.stylesPath == "" {
		return nil
	}
	custom, within := map[string]style{}, ""
	return w.scan(ctx, w.stylesPath, func(s *scanner) error {
		switch id := s.attribute("numFmtId"); {
		case s.depth == 2 && s.opens && !s.closes:
			within = string(s.name)
		case s.opened("numFmt") && within == "numFmts":
			custom[id] = styleOfCode(s.attribute("formatCode"))
			return w.spend(64 + len(id))
		case s.opened("xf") && within == "cellXfs":
			found, isCustom := custom[id]
			if !isCustom {
				found = builtInStyle(id)
			}
			w.styles = append(w.styles, found)
			return w.spend(16)
		}
		return nil
	})
}
