package format

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
)

func TestHTMLNamesItsBasisAndClaimsOnlyEvidence(t *testing.T) {
	text := render(t, "html", sample())
	wantText(t, text, "1 of 4 skills is denied", "skillvisa 1.0.0", reporttest.Digest("current"), "2026-12-01 09:30 UTC", "Evidence for controls",
		"Signed by platform", "Approved by security-team", "10 days left", "OWASP Agentic Skills Top 10 (2026)", "NIST SP 800-53 Rev. 5")
	want(t, "claims compliance", strings.Contains(strings.ToLower(text), "compliant"), false)
}

func TestHTMLInChromium(t *testing.T) {
	b := startBrowser(t)
	for name, scenario := range map[string]func(*browser){
		"keyboard": worksByKeyboard, "fleet": pagesAndPrintsAFleet, "hostile": showsHostileTextAsText, "no script": readsWithoutScript,
		"questions": answersAFleetsQuestions, "phone": fitsAPhone,
	} {
		t.Run(name, func(t *testing.T) {
			b.t = t
			scenario(b)
			want(t, fmt.Sprint("requests ", b.Requests), len(b.Requests), 1)
			want(t, "errors", b.Complaints, nil)
		})
	}
}

const shownSkills = `all("#inventory .fold").map((e) => e.textContent)`

func worksByKeyboard(b *browser) {
	b.open(sample())
	b.Expect(`getComputedStyle(one(".verdict")).display`, "grid")
	b.Expect(shownSkills, "scraper,notes,charts,wallet")
	b.Expect(`["AST09", "AST04", "AST02", "SI-7", "AST06"].map((id) => one("[data-control=" + id + "] .badge").textContent)`, "failed,warned,waived,passed,not assessed")

	b.Focus("#inventory .expand")
	b.Press("Tab")
	b.Press("Enter")
	b.Expect(shownSkills, "charts,notes,scraper,wallet")
	b.Press("Enter")
	b.Expect(shownSkills+`+ " " + one("#inventory th").ariaSort`, "wallet,scraper,notes,charts descending")

	b.Search("#inventory", "Security-Team bundled")
	b.Expect(shownSkills+`+ ": " + one("#inventory [role=status]").textContent`, "wallet: 1 of 4 skills match")
	b.Expect(`all(".evidence").length`, "0")
	b.Focus("#inventory .shown .fold")
	b.Press("Enter")
	b.Expect(`all(".chain li").map((e) => e.innerText.split(" ", 2).join(" "))`, "loads project,hidden bundled")

	b.Focus(`#action [href$="rule=manifest.identity"]`)
	b.Press("Enter")
	b.Expect(shownSkills, "notes")
	b.Focus(`#action a[href="#skill-1"]`)
	b.Press("Enter")
	b.Expect(`[document.activeElement.textContent, document.activeElement.ariaExpanded]`, "scraper,true")
}

func pagesAndPrintsAFleet(b *browser) {
	inventory := fleet(b.t, 20)
	b.open(inventory)
	b.Expect(shownSkills+".length", "100")
	b.Expect(`all("#hosts .badge.warn").map((e) => e.closest("tr").cells[0].firstChild.text)`, "laptop-0019")
	b.Focus("#inventory .more")
	b.Press("Enter")
	b.Expect(shownSkills+".length", fmt.Sprint(min(500, len(inventory.Skills))))

	b.Call("Emulation.setEmulatedMedia", object{"media": "print"})
	b.Expect(`[dispatchEvent(new Event("beforeprint")), all(".tools").length, all("[data-control=SR-4]").length, all(".fold").length]`, fmt.Sprint("true,0,1,", len(inventory.Skills)))
	// Chromium repeats on each page only headings without a button.
	b.Expect(`[all("thead button").length, one("#inventory thead").innerText.trim().split("\t")[0], document.querySelectorAll(".places:not([open])").length]`, "0,Skill,0")
	b.Call("Emulation.setEmulatedMedia", object{"media": ""})

	b.Search("#inventory", "laptop-0007")
	b.Expect(shownSkills+".length", "50")
}

func showsHostileTextAsText(b *browser) {
	b.open(hostileInventories(b.t)["fleet"])
	b.Focus("#inventory .expand")
	b.Press("Enter")
	b.Expect(`[document.scripts.length, document.images.length, all("[onfocus]").length, document.title.includes("EVIL")]`, "1,0,0,false")
	b.Expect(`all(".fold")[0].textContent.includes("<img src=EVIL.png>") && all(".evidence")[0].innerText.includes("\\u202e")`, "true")
	b.Expect(`[...document.links].every((a) => a.getAttribute("href").startsWith("#"))`, "true")
}

func readsWithoutScript(b *browser) {
	b.Call("Emulation.setScriptExecutionDisabled", object{"value": true})
	b.open(sample())
	b.Call("Emulation.setScriptExecutionDisabled", object{"value": false})
	b.Expect(`[all(".evidence").length, all(".tools").length]`, "4,0")
}
