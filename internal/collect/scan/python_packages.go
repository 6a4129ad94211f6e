package scan

import "strings"

// The commonest Python packages outside the standard library that use files or the network.

const (
	// documentPackages write their documents and pictures with a method save.
	documentPackages = "PIL openpyxl docx pptx fitz pymupdf pikepdf pdf2image qrcode"
	// tableWriters are methods of pandas, Matplotlib, Plotly and others, whose names nothing else has.
	tableWriters = "savefig to_csv to_excel to_parquet to_feather to_pickle write_html write_image write_videofile save_pretrained"
	// cloudPackages start the names of SDKs that have a class ending in Client for each service.
	cloudPackages = "alibabacloud_ aliyunsdk azure. google.cloud. huaweicloudsdk tencentcloud. volcenginesdk"
)

// Names in value.ref for what those packages give.
const (
	document    = "document"
	cloudSDK    = "cloud"
	cloudConfig = "cloud.endpoint"
)

func definePythonPackages(l *library) {
	l.define("", "PIL.Image.open openpyxl.load_workbook docx.Document pptx.Presentation fitz.open pymupdf.open pikepdf.open", opensDocument)
	l.define("", "PIL.Image.new PIL.Image.fromarray openpyxl.Workbook", func(call) []value { return []value{reference(document)} })
	l.models[document+".save"] = touches(capWrite, "fp filename file path_or_stream")
	l.define("", "pypdf.PdfReader PyPDF2.PdfReader pdfplumber.open pdf2image.convert_from_path cv2.imread imageio.imread numpy.load "+
		"numpy.loadtxt torch.load joblib.load soundfile.read librosa.load pydub.AudioSegment.from_file lxml.etree.parse "+
		"xml.etree.ElementTree.parse pandas.ExcelFile", touches(capRead, "path file filename"))
	l.define("", "cv2.imwrite imageio.imwrite imageio.mimsave numpy.save numpy.savez numpy.savetxt soundfile.write matplotlib.pyplot.savefig "+
		"pandas.ExcelWriter xlsxwriter.Workbook reportlab.pdfgen.canvas.Canvas reportlab.platypus.SimpleDocTemplate", touches(capWrite, "path file filename fname"))
	l.define("", "torch.save joblib.dump", effect(func(c call) { c.touchesEach(capWrite, c.argTexts(1, "f filename")) }))

	l.define("", "google.generativeai.GenerativeModel googleapiclient.discovery.build openai.AsyncAzureOpenAI groq.Groq mistralai.Mistral "+
		"cohere.Client litellm.completion ollama.chat replicate.run dashscope.Generation.call elevenlabs.ElevenLabs tavily.TavilyClient "+
		"slack_sdk.WebClient github.Github notion_client.Client supabase.create_client yfinance.download yfinance.Ticker "+
		"yt_dlp.YoutubeDL crawl4ai.AsyncWebCrawler huggingface_hub.InferenceClient transformers.pipeline wandb.init", effect(callsService))
	l.define("", "datasets.load_dataset", effect(func(c call) {
		if !listed("csv json parquet text arrow imagefolder audiofolder", c.argTexts(0, "path")[0]) {
			callsService(c)
		}
	}))
	for name := range strings.SplitSeq(tableWriters+" save from_pretrained", " ") {
		l.members[name] = true
	}
}

func opensDocument(c call) []value {
	if names := c.arg(0, "fp filename"); c.live && len(names) > 0 {
		c.touchesEach(capRead, textsOf(names))
	}
	return []value{reference(document)}
}

// packageMethod goes by a method's name alone, as the type of its object is not in view.
func (c call) packageMethod(name string) {
	if !c.library.members[name] {
		return
	}
	target := c.arg(0, "path path_or_buf fname file fp filename")
	switch {
	case name == "from_pretrained":
		c.here().claim(capNet, anything)
	case len(target) == 0:
	case listed(tableWriters, name):
		c.touchesEach(capWrite, textsOf(target))
	case name == "save" && c.savesDocuments: // Many other things have a save, so its argument may be no path.
		c.here().claim(capWrite, anything)
	}
}

func isCloudPackage(module string) bool {
	for prefix := range strings.SplitSeq(cloudPackages, " ") {
		if strings.HasPrefix(module, prefix) {
			return true
		}
	}
	return false
}

// callsCloud is a call of anything in a cloud's SDK.
func callsCloud(c call) []value {
	endpoints := c.option("endpoint account_url vault_url")
	switch {
	case strings.HasSuffix(c.receiver.ref, ".Config"):
		return []value{{text: textsOf(endpoints)[0], ref: cloudConfig}}
	case strings.HasSuffix(c.receiver.ref, "Client") && c.live:
		if first := c.arg(0, "config"); len(first) > 0 && first[0].ref == cloudConfig {
			endpoints = first
		}
		c.connectsEach(endpoints)
	}
	return unknown()
}
