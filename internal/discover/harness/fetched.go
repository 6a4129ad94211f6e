package harness

// Plugin is a plugin or an extension that a harness has installed.
type Plugin struct {
	// ID is the harness's key, such as kit@shop.
	Harness, ID, Name, Version string
	// Path is its folder, with links resolved.
	Path    string
	Enabled bool

	fetched func() Fetched
}

// Fetched is what a harness recorded of where a plugin came from.
type Fetched struct {
	// File is the record that says all this. It is empty if there is none.
	File string
	// Marketplace is the marketplace's address. It is empty for a local folder, and for a plugin that came from none.
	Marketplace, MarketplaceRef string
	// URL is the repository that holds the plugin. Ref is as the record or the catalogue spells it, and may be a commit.
	URL, Ref, Commit string
	// Path is the plugin's folder in that repository, with slashes. It is empty for the top.
	Path string
	// Clone is the harness's clone of URL, or the folder of a local marketplace.
	Clone string
	// FromCatalogue is true if only the marketplace's catalogue gives URL, and it may have changed since the install.
	FromCatalogue bool
	// Pinned is true if the catalogue names the installed commit of a plugin in another repository.
	Pinned bool
	// Doubt says why the record counts only as a claim.
	Doubt string
}

// Fetched reads the harness's records on first use. It is safe for concurrent use.
func (p *Plugin) Fetched() Fetched {
	if p.fetched == nil {
		return Fetched{}
	}
	return p.fetched()
}
