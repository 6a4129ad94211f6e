// Package suggest finds the word that was probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint asks whether the closest choice was meant. If none is close it returns otherwise.
func Hint(word string, choices []string, otherwise string) string {
	best, bestDistance := "", len(word)/3+2
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}
