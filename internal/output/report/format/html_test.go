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
			want(t, fmt.Sprint("requests ", b.requests), len(b.requests), 1)
			want(t, "errors", b.complaints, nil)
		})
	}
}

const shownSkills = `all("#inventory .fold").map((e) => e.textContent)`

func worksByKeyboard(b *browser) {
	b.open(sample())
	b.expect(`getComputedStyle(one(".verdict")).display`, "grid")
	b.expect(shownSkills, "scraper,notes,charts,wallet")
	b.expect(`["AST09", "AST04", "AST02", "SI-7", "AST06"].map((id) => one("[data-control=" + id + "] .badge").textContent)`, "failed,warned,waived,passed,not assessed")

	b.focus("#inventory .expand")
	b.press("Tab")
	b.press("Enter")
	b.expect(shownSkills, "charts,notes,scraper,wallet")
	b.press("Enter")
	b.expect(shownSkills+`+ " " + one("#inventory th").ariaSort`, "wallet,scraper,notes,charts descending")

	b.search("#inventory", "Security-Team bundled")
	b.expect(shownSkills+`+ ": " + one("#inventory [role=status]").textContent`, "wallet: 1 of 4 skills match")
	b.expect(`all(".evidence").length`, "0")
	b.focus("#inventory .shown .fold")
	b.press("Enter")
	b.expect(`all(".chain li").map((e) => e.innerText.split(" ", 2).join(" "))`, "loads project,hidden bundled")

	b.focus(`#action [href$="rule=manifest.identity"]`)
	b.press("Enter")
	b.expect(shownSkills, "notes")
	b.focus(`#action a[href="#skill-1"]`)
	b.press("Enter")
	b.expect(`[document.activeElement.textContent, document.activeElement.ariaExpanded]`, "scraper,true")
}

func pagesAndPrintsAFleet(b *browser) {
	inventory := fleet(b.t, 20)
	b.open(inventory)
	b.expect(shownSkills+".length", "100")
	b.expect(`all("#hosts .badge.warn").map((e) => e.closest("tr").cells[0].firstChild.text)`, "laptop-0019")
	b.focus("#inventory .more")
	b.press("Enter")
	b.expect(shownSkills+".length", fmt.Sprint(min(500, len(inventory.Skills))))

	b.call("Emulation.setEmulatedMedia", object{"media": "print"})
	b.expect(`[dispatchEvent(new Event("beforeprint")), all(".tools").length, all("[data-control=SR-4]").length, all(".fold").length]`, fmt.Sprint("true,0,1,", len(inventory.Skills)))
	// Chromium repeats on each page only headings without a button.
	b.expect(`[all("thead button").length, one("#inventory thead").innerText.trim().split("\t")[0], document.querySelectorAll(".places:not([open])").length]`, "0,Skill,0")
	b.call("Emulation.setEmulatedMedia", object{"media": ""})

	b.search("#inventory", "laptop-0007")
	b.expect(shownSkills+".length", "50")
}

func showsHostileTextAsText(b *browser) {
	b.open(hostileInventories(b.t)["fleet"])
	b.focus("#inventory .expand")
	b.press("Enter")
	b.expect(`[document.scripts.length, document.images.length, all("[onfocus]").length, document.title.includes("EVIL")]`, "1,0,0,false")
	b.expect(`all(".fold")[0].textContent.includes("<img src=EVIL.png>") && all(".evidence")[0].innerText.includes("\\u202e")`, "true")
	b.expect(`[...document.links].every((a) => a.getAttribute("href").startsWith("#"))`, "true")
}

func readsWithoutScript(b *browser) {
	b.call("Emulation.setScriptExecutionDisabled", object{"value": true})
	b.open(sample())
	b.call("Emulation.setScriptExecutionDisabled", object{"value": false})
	b.expect(`[all(".evidence").length, all(".tools").length]`, "4,0")
}
