"""Commands that can be told as a rewriting into simpler ones.

`macros.parse_table` gives the notation of the rules.
"""

from .macros import parse_table
from .tokens import control_words

RULES = parse_table(r"""
relax protect noexpand long outer protected immediate empty @empty @novalue makeatletter makeatother
    ignorespaces unskip leavevmode nobreak allowbreak noindent indent centering raggedright raggedleft
    arraybackslash / - @ qedhere normalcolor ignorespacesafterend phantomsection BooleanTrue BooleanFalse
    boldmath unboldmath selectfont frenchspacing sloppy fussy samepage null strut : -
vspace hyphenation enlargethispage : sm
index glossary pagecolor : om
color : om \@tint
rowcolor cellcolor columncolor arrayrulecolor : om
LetLtxMacro NewCommandCopy : mm \let#1#2
cslet : m \expandafter\let\csname #1\endcsname
@makeother : m
m@th : -
pagebreak nopagebreak nolinebreak displaybreak allowdisplaybreaks : o
setlength addtolength settowidth settoheight settodepth : mm
vskip vglue : D
typeout message wlog vadjust special @gobble closeout closein : m
@gobbletwo : mm
@firstofone unexpanded : m #1
@firstoftwo : mm #1
@secondoftwo : mm #2
texorpdfstring : mm #1
@nameuse csuse : m \csname #1\endcsname
@namedef csdef : m \expandafter\def\csname #1\endcsname
csgdef : m \expandafter\gdef\csname #1\endcsname
newboolean provideboolean newbool providebool : m \expandafter\newif\csname if#1\endcsname
newtoggle togglefalse : m \settoggle{#1}{false}
toggletrue : m \settoggle{#1}{true}
booltrue : m \setbool{#1}{true}
boolfalse : m \setbool{#1}{false}
IfBooleanT : mm \IfBooleanTF{#1}{#2}{}
IfBooleanF : mm \IfBooleanTF{#1}{}{#2}
IfValueT IfNoValueF : mm \IfValueTF{#1}{#2}{}
IfValueF IfNoValueT : mm \IfValueTF{#1}{}{#2}
textcolor : omm \@tint{#3}\@tint
colorbox : omm {\@resized#3}
fcolorbox : ommm {\@resized#4}
scalebox : smom {\@resized#4}
resizebox : smmm {\@resized#4}
rotatebox : omm {#3}
adjustbox hypertarget hyperlink : mm {#2}
raisebox : moom {\@resized#4}
raise lower moveleft moveright : D
added : om {#2}
deleted : om
replaced : omm {#2}
@uncomputed : - \text{⟨computed⟩}
numprint : om \SI{#2}{#1}
nprounddigits : m \sisetup{round-mode=places,round-precision=#1}
npnoround : - \sisetup{round-mode=none}
""")

TEXT_RULES = parse_table(r"""
! maketitle tableofcontents listoffigures listoftables frontmatter
    mainmatter backmatter onecolumn balance flushbottom raggedbottom makeindex printindex displaystyle
    textstyle FloatBarrier linenumbers nolinenumbers IEEEpeerreviewmaketitle today Body : -
newpage clearpage cleardoublepage medskip bigskip smallskip medbreak bigbreak smallbreak vfill vfil eject
    endgraf goodbreak tcblower : - \par
newline break : - \@break
linebreak : o \@break
hskip hglue mskip : D \space
kern : D {\@resized}
smaller larger : o \@resized
relsize relscale : m \@resized
textsmaller textlarger : om {\@resized#2}
fontsize : mm \@resized
vskip : D \par
centerline leftline rightline : m \par{#1}\par
circle : sm
oval : po
fbox shadowbox ovalbox doublebox : m {\@resized#1}
mbox text underline uline ul hl underbar smash llap rlap reflectbox frame
    detokenize lowercase MakeLowercase natexlab bibnamefont bibfnamefont citenamefont : -
sout st xout : m \textasciitilde\textasciitilde#1\textasciitilde\textasciitilde
makebox framebox : poo {\@resized}
ffigbox : ooomm \begin{minipage}{}\def\@captype{figure}#4#5\end{minipage}
ttabbox capbtabbox : ooomm \begin{minipage}{}\def\@captype{table}#4#5\end{minipage}
shortstack makecell thead Centerstack rotcell : so
multirow : omomo \@multirow{#2}
multirowcell multirowthead : moo \@multirow{#1}
twocolhead : - \multicolumn{2}{c}
nocolhead : m
SetRow SetColumn SetCells RowStyle rowfont tabucline extracolsep SetTblrInner SetTblrOuter UseTblrLibrary
    NiceMatrixOptions tablelasttail tabletail tablelasthead : om
SetHline SetVline : omm
bigstrut : o
TblrNote : m \textsuperscript{#1}
tabularnote : - \footnote
adjustimage : m \@image
floatname : mm \csdef{#1name}{#2}
floatstyle restylefloat : sm
floatconts : mmm #2\label{#1}#3
diagbox backslashbox slashbox : omm #2 / #3
toprule midrule bottomrule : o \@rule
hline Hline tableline colrule botrule : - \@rule
Xhline : m \@rule
addlinespace : o
cline hhline : om
noalign : m
cmidrule : opm
cdashline : mo
hdashline : o
specialrule : mmm \@rule
Xcline : mm
rowcolors : sommm
rule : omm {\@resized}
phantom hphantom : m {\@resized}
vphantom pagestyle thispagestyle pagenumbering markright geometry newgeometry
    hypersetup usetikzlibrary usepgfplotslibrary tikzset pgfplotsset tcbset tcbuselibrary lstset
    theoremstyle urlstyle linespread setstretch selectlanguage fontfamily fontseries fontshape fontencoding
    includeonly pdfinfo DeclareGraphicsExtensions externaldocument
    shorttitle shortauthors titlerunning authorrunning runningtitle runningauthor icmltitlerunning runtitle
    runauthor preprint pagerange pubyear volume journal journalname received accepted revised published
    submitjournal copyrightyear acmYear setcopyright acmDOI acmISBN acmPrice acmBooktitle acmJournal
    acmVolume acmNumber acmArticle acmMonth acmSubmissionID settopmatter orcid orcidlink orcidID inst
    IEEEauthorrefmark IEEEmembership IEEEpubid thanksref corref fnref tnoteref altaffilmark arxivnumber
    tablewidth tabletypesize tablecolumns epsscale BibitemShut setcounterref
    printAffiliationsAndNotice addvspace needspace Needspace SetKwSty SetCommentSty SetAlFnt
    RequirePackageWithOptions ExecuteOptions AtEndDocument AtEndOfPackage bstctlcite pgfkeys
    pgfplotstableset fancyhf setminted usemintedstyle everymath everypar everydisplay : som
BibitemOpen EOS bibitemStop bibitemNoStop BIBentryALTinterwordspacing BIBentrySTDinterwordspacing urlprefix
    BIBdecl : -
markboth addtocontents DeclareUnicodeCharacter icmlsetsymbol
    lstdefinestyle newdateformat PackageWarning PackageInfo AtBeginEnvironment AtEndEnvironment
    fancypagestyle : smm
addcontentsline PackageError : mmm
definecolor : ommm
colorlet : omm
usefont : mmmm
DeclareSymbolFont DeclareFixedFont : mmmmm
DeclareMathSymbol DeclareMathAccent : mmmm
DeclareFontFamily : mmm
DeclareFontShape SetMathAlphabet SetSymbolFont : mmmmmm
newtheoremstyle : mmmmmmmmm
patchcmd : ommmmm
apptocmd pretocmd : mmmm
setlist lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot date Description ccsdesc
    marginpar marginnote todo missingfigure : som
pdfbookmark lstdefinelanguage : omm
acmConference : ommm
authornotemark : o
psfrag : moom
plottwo : mm \@image{#1}\@image{#2}
plotfiddle : mmmmmmm \@image{#1}
fig leftfig rightfig boxedfig : mmm \@image{#1}#3\par
rotatefig : m \fig
tikzstyle : mmo
twocolumn : o #1
enquote textquote blockquote : sm “#2”
say : m “#1”
nicefrac sfrac : mm {\@resized#1/#2}
foreignlanguage BIBforeignlanguage bibfield href@noop : mm {#2}
APACrefatitle APACrefbtitle : mm {\@bibtitle#2}
textcircled : m (#1)
ion : mm #1 \@ion{#2}
IEEEPARstart PARstart lettrine : omm #2#3
keywords keyword Keywords icmlkeywords : om \ifblank{#2}{}{\@titled{Keywords}{#2}}
pacs PACS : m \ifblank{#1}{}{\@titled{PACS}{#1}}
subjclass MSC ccode : om \@titled{Subject classification}{#2}
software : m \@titled{Software}{#1}
facilities facility : m \@titled{Facilities}{#1}
institution department city state country streetaddress postcode : om #2\space
kwd : om #2;\space
sep : - \unskip,\space
and And AND newauthor : - \unskip,\space
acknowledgments acknowledgements acknowledgment acknowledgement ack acks : - \section*{Acknowledgments}
epigraph : mm \begin{quote}#1\par #2\end{quote}
tablecomments tablerefs tablefoot : m \par #1\par
tablenotetext tablefoottext : mm \par\textsuperscript{#1} #2\par
tnote tablenotemark tablefootmark : om \textsuperscript{#2}
colhead : -
nodata : - …
tablehead tablefirsthead : m \def\@tablehead{#1\\\@rule}
startdata : - \begin{tabular}{}\@tablehead
enddata : - \end{tabular}
@tablehead : -
cutinhead sidehead : m \multicolumn{99}{c}{#1}\\
tablecaption topcaption bottomcaption tbl : - \caption
tablenum : m \def\thetable{#1}\addtocounter{table}{-1}
figurenum : m \def\thefigure{#1}\addtocounter{figure}{-1}
doi : m doi: \nolinkurl{#1}
doibase : - https://doi.org/
eprint : om \nolinkurl{#2}
Eprint : mm #2
showeprint : om #1 \nolinkurl{#2}
showDOI showURL : -
showarticletitle : m {\@bibtitle#1}
showISBNx showISBNxiii showISSN showCODEN showLCCN : m
MR : m MR#1
path : - \nolinkurl
lstinline verb Verb : o \texttt
mintinline : om \texttt
hyperref : o
eqref : sm \textup{(\refeq{#2})}
subref : sm \ref{#2}
vref Vref : - \cref
crefrange Crefrange : smm \cref{#2}–\ref{#3}
npdecimalsign npthousandsep npthousandthpartsep npproductsign npunitseparator : m
ch ce : m \ensuremath{\ce{#1}}
newfont : mm
qedsymbol : - ∎
titleformat : smommmmo
titlespacing : smmmmo
startcontents stopcontents : o
printcontents : ommm
etocdepthtag : mmmmm
etocsettagdepth etocsettocstyle : mm
protected@write : mmm
multispan : m \multicolumn{#1}{}
] ) narrower bsp omit offinterlineskip nobreakdash midinsert topinsert endinsert endpgfgraphicnamed
    UseRawInputEncoding : -
beginpgfgraphicnamed APACinsertmetastar PrintBackRefs printead algsetup
    pgfplotscreateplotcyclelist algtext SetAlCapFnt IncMargin DecMargin tablefontsize : som
printbibheading printglossary printglossaries printnomenclature : o
nomenclature : omm
mciteSetBstMidEndSepPunct : mmm
urldef : mmm \def#1{#2{#3}}
vfootnote : mm \footnotetext{#1 #2}
algnewcommand algrenewcommand : - \newcommand
eg : - e.g.\xspace
ie : - i.e.\xspace
etc : - etc.\xspace
cf : - cf.\xspace
vs : - vs.\xspace
wrt : - w.r.t.\xspace
etal BOthersPeriod : - et al.\xspace
BOthers : m et al
BBA BBAA BBAB : - \&
BPBI : - .\space
BHBI : - .-
BCBL BCBT : - ,
BIn : - In
BPGS : - pp.
BCnt : m \@alph{#1}
APACrefYearMonthDay : mmm (#1)
APACrefYear : m (#1)
APACjournalVolNumPages : mmmm #1, #2\ifblank{#3}{}{(#3)}, #4
""")

MATHS_RULES = parse_table(r"""
xspace hfill hfil par normalfont upshape newpage
    medskip smallskip bigskip : -
ensuremath lefteqn : m #1
mathchoice : mmmm #1
mathpalette : m #1\displaystyle
bm : - \boldsymbol
mathbbm mathds Bbb : - \mathbb
textup textnormal textsc textmd : - \text
emph textsl : - \textit
makebox framebox : oo \text
parbox : ooom \text
nicefrac sfrac : - \tfrac
widebar : - \overline
widecheck : - \check
hdots : - \dots
noalign : m
openup : D
IEEEeqnarraymulticol multicolumn : mm
ion : mm \text{#1 \@ion{#2}}
sun : - \odot
earth : - \oplus
arcdeg degr : - ^{\circ}
arcmin : - ^{\prime}
arcsec : - ^{\prime\prime}
farcs : - .\!\!^{\prime\prime}
micron : - \mu\mathrm{m}
includegraphics : soom \@mathsimage{#4}\text{[image]}
slabel : - \label
IEEEyesnumber : s
tikz : om \text{[diagram]}
@drawnsymbol : m
""")

REGISTERS = control_words("""
    parindent parskip baselineskip lineskip textwidth textheight linewidth columnwidth columnsep hsize vsize
    hoffset voffset topmargin oddsidemargin evensidemargin headheight headsep footskip topskip tabcolsep
    arraycolsep itemsep parsep topsep partopsep leftmargin rightmargin labelsep labelwidth itemindent
    leftskip rightskip parfillskip hangindent hangafter abovedisplayskip belowdisplayskip
    abovedisplayshortskip belowdisplayshortskip abovecaptionskip belowcaptionskip unitlength fboxsep
    fboxrule arrayrulewidth jot tolerance pretolerance hbadness vbadness hfuzz vfuzz looseness penalty
    clubpenalty widowpenalty hyphenpenalty exhyphenpenalty interlinepenalty displaywidowpenalty
    interfootnotelinepenalty spacefactor emergencystretch overfullrule magnification pageno pdfoutput
    pdfminorversion epsfxsize epsfysize mathsurround thinmuskip medmuskip thickmuskip tabskip spaceskip
    normalbaselineskip headline footline fam paperwidth paperheight extrarowheight fontdimen
""")

DRAWING = control_words("ooalign setbox sbox mathpalette futurelet hidewidth tikz mathaccent halign ialign")

PRINTING = {"$"} | control_words("""
    [ ( part chapter section subsection subsubsection appendix caption captionof footnote footnotemark
    footnotetext cite bibitem label ref stepcounter refstepcounter bye end documentclass
""")
"""Would leave a trace in the paper's numbers or lists even if their text is thrown away."""

STRUCTURAL = control_words("""
    par begin end item label ref pageref caption section subsection subsubsection chapter appendix
    appendices title author maketitle abstract thanks footnotemark footnotetext bibitem bibliography
    thebibliography endthebibliography newblock bibinfo bibfield Eprint href@noop BibitemShut BibitemOpen
    doibase url href doi urlprefix natexlab input include equation endequation eqnarray endeqnarray hline
    tableofcontents normalsize small footnotesize large Large LARGE begin{abstract} begin{thebibliography}
    begin{document} begin{equation} begin{figure} begin{table} begin{figure*} begin{table*} begin{tabular}
    begin{itemize} begin{enumerate} begin{appendix} begin{subequations} \\ @ifnextchar @ifstar @ifundefined
    xspace showDOI showURL showeprint showarticletitle BIBforeignlanguage BIBentryALTinterwordspacing
    BIBentrySTDinterwordspacing selectlanguage citeauthoryear mathclap mathllap mathrlap widebar widecheck
    LaTeX TeX BibTeX
""")
"""A paper may restyle these, but never changes what they mean."""
