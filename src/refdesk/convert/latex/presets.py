"""What classes and macro packages that we do not run set up, as far as it shows in the text."""

LATEX = r"""
\newcounter{part}\newcounter{chapter}\newcounter{section}\newcounter{subsection}[section]
\newcounter{subsubsection}[subsection]\newcounter{equation}\newcounter{figure}\newcounter{table}
\setcounter{secnumdepth}{3}\def\thepart{\Roman{part}}\def\thesubsection{\thesection.\arabic{subsection}}
\def\thesubsubsection{\thesubsection.\arabic{subsubsection}}
\def\theenumi{\arabic{enumi}}\def\theenumii{\alph{enumii}}\def\theenumiii{\roman{enumiii}}
\def\theenumiv{\Alph{enumiv}}\def\p@enumii{\theenumi}
\def\@lettered#1#2{\@addtoreset{#1}{section}\csgdef{the#1}{\thesection#2\arabic{#1}}}
"""

CHAPTERS = r"""
\numberwithin{section}{chapter}\numberwithin{equation}{chapter}\numberwithin{figure}{chapter}
\numberwithin{table}{chapter}\setcounter{secnumdepth}{2}
"""

_IEEE = r"""
\def\thesection{\Roman{section}}\def\thesubsection{\thesection-\Alph{subsection}}
\def\thesubsubsection{\thesubsection\arabic{subsubsection}}\def\thetable{\Roman{table}}
"""
_REVTEX = r"""
\def\thesection{\Roman{section}}\def\thesubsection{\thesection\space\Alph{subsection}}
\def\thesubsubsection{\thesubsection\space\arabic{subsubsection}}\def\thetable{\Roman{table}}
"""
_LNCS = r"""
\setcounter{secnumdepth}{2}
"""
_SHARED_THEOREMS = r"""
\newtheorem{theorem}{Theorem}WITHIN\newtheorem{lemma}[theorem]{Lemma}\newtheorem{corollary}[theorem]{Corollary}
\newtheorem{proposition}[theorem]{Proposition}\newtheorem{definition}[theorem]{Definition}
\newtheorem{conjecture}[theorem]{Conjecture}\newtheorem{example}[theorem]{Example}
"""
_LIPICS = r"""
\newtheorem{remark}[theorem]{Remark}\newtheorem{claim}[theorem]{Claim}
\newtheorem{observation}[theorem]{Observation}
"""
EQUATIONS_BY_SECTION = r"\numberwithin{equation}{section}"

BY_NAME = {
    "ieee": _IEEE,
    "revtex": _REVTEX,
    "llncs": _LNCS,
    "acmart": _SHARED_THEOREMS.replace("WITHIN", "[section]"),
    "siam": _SHARED_THEOREMS.replace("WITHIN", "[section]") + EQUATIONS_BY_SECTION,
    "lipics": _SHARED_THEOREMS.replace("WITHIN", "") + _LIPICS,
    "jhep": EQUATIONS_BY_SECTION,
    "jcap": EQUATIONS_BY_SECTION,
    "jinst": EQUATIONS_BY_SECTION,
    "aaai": r"\setcounter{secnumdepth}{0}",
    "iopart": r"\def\sref#1{section~\ref{#1}}\def\fref#1{figure~\ref{#1}}\def\tref#1{table~\ref{#1}}"
    r"\def\Sref#1{Section~\ref{#1}}\def\Fref#1{Figure~\ref{#1}}\def\Tref#1{Table~\ref{#1}}\let\eref\eqref"
    r"\def\Eref#1{Equation~\eqref{#1}}\def\rmd{\mathrm{d}}\def\rme{\mathrm{e}}\def\rmi{\mathrm{i}}\def\fl{}",
}
"""By the start of a class's or package's name, in lower case."""

NUMERIC_CITATIONS = ("revtex", "acmart", "elsarticle", "jhep", "jcap", "jinst", "achemso", "ieee", "llncs")

APPENDIX_BY_CLASS = {
    "revtex": r"\@lettered{equation}{}\gdef\thesubsection{\thesection\space\arabic{subsection}}",
    "aastex|emulateapj": r"\@lettered{equation}{}",
    "mn": r"\@lettered{equation}{}\@lettered{figure}{}\@lettered{table}{}\@lettered{subsection}{}",
    "aa$|iopart": r"\@lettered{equation}{.}\@lettered{figure}{.}\@lettered{table}{.}",
    "elsarticle": r"\@lettered{equation}{.}",
}
"""What is numbered by the appendix's letter."""

_HARVMAC = r"""
\def\Title#1#2{\title{#2}}\def\Date#1{\par}\def\draft{}\def\newsec#1{\section{#1}}\def\subsec#1{\subsection{#1}}
\def\subsubsec#1{\subsubsection{#1}}\numberwithin{equation}{section}
\def\appendix#1#2{\gdef\thesection{#1}\section{#2}}\def\foot#1{\footnote{}{#1}}
\def\eqnn#1{\stepcounter{equation}\xdef#1{(\theequation)}}\def\eqn#1#2{\eqnn#1$$#2\eqno#1$$}
\def\eqna#1{\stepcounter{equation}\xdef#1##1{(\theequation##1)}}
\def\lref#1#2{\gdef#1{\cite{\string#1}\@reference{\string#1}{#2}}}
\def\nref#1#2{\lref#1{#2}\@reference{\string#1}{#2}}\def\ref#1#2{\lref#1{#2}#1}\def\refs#1{#1}\def\xref#1{#1}
\def\listrefs{}\def\listfigs{}\def\semi{; }\def\seclab#1{\xdef#1{\thesection}}
\def\subseclab#1{\xdef#1{\thesubsection}}
\def\nfig#1#2{\begin{figure}\caption{#2}\end{figure}\xdef#1{fig.~\thefigure}}\def\fig#1#2{\nfig#1{#2}#1}
"""
_PHYZZX = r"""
\def\chapter#1{\section{#1}}\def\REF#1#2{\gdef#1{\cite{\string#1}}\@reference{\string#1}{#2}}
\def\Ref#1#2{\REF#1{#2}#1}\def\refmark#1{#1}\def\refout{}\def\foot#1{\footnote{}{#1}}
\def\eqname#1{\stepcounter{equation}\xdef#1{(\theequation)}}\def\eqn#1{\eqname#1\eqno#1}
\def\eqinsert#1{\eqn#1}\def\abstract{\section*{Abstract}}
"""
_AMSTEX = r"""
\def\title#1\endtitle{\@title{#1}}\def\author#1\endauthor{\@author{#1}}
\def\abstract#1\endabstract{\begin{abstract}#1\end{abstract}}\def\head#1\endhead{\section*{#1}}
\def\heading#1\endheading{\section*{#1}}\def\subhead#1\endsubhead{\subsection*{#1}}
\def\subheading#1{\subsection*{#1}}\def\proclaim#1{\par\textbf{#1} }\def\endproclaim{\par}
\let\demo\proclaim\let\definition\proclaim\let\remark\proclaim\let\example\proclaim
\def\enddemo{\par}\def\enddefinition{\par}\def\endremark{\par}\def\endexample{\par}\let\define\def\let\redefine\def
\def\cite#1{[#1]}\def\Refs{\section*{References}}\def\ref{\par}\def\endref{\par}\def\by{ }\def\paper{, }
\def\jour{, }\def\book{, }\def\inbook{, in }\def\publ{, }\def\vol{ }\def\yr{, }\def\pages{, }
\def\key{}\def\no{}
\def\thanks#1\endthanks{}\def\address#1\endaddress{\@affiliation{#1}}\def\email#1\endemail{}
\def\align{\begin{aligned}}\def\endalign{\end{aligned}}\def\aligned{\begin{aligned}}\def\endaligned{\end{aligned}}
\def\gather{\begin{gathered}}\def\endgather{\end{gathered}}\def\cases{\begin{cases}}\def\endcases{\end{cases}}
\def\matrix{\begin{matrix}}\def\endmatrix{\end{matrix}}\def\pmatrix{\begin{pmatrix}}\def\endpmatrix{\end{pmatrix}}
\def\Cal{\mathcal}\def\tag#1$${\eqno{#1}$$}\def\enddocument{\bye}
"""
PLAIN = r"""
\def\beginsection#1\par{\section*{#1}}\def\proclaim#1. #2\par{\par\textbf{#1.} #2\par}\let\itemitem\item
"""
PLAIN_PACKAGES = {
    "harvmac": _HARVMAC,
    "lanlmac": _HARVMAC,
    "phyzzx": _PHYZZX,
    "amstex": _AMSTEX,
    "amsppt": _AMSTEX,
}

ALGORITHM2E = r"""
\def\@body#1{\@indent#1\@dedent}\def\@end#1{\@line\textbf{#1}\par}
\def\uIf#1#2{\@line if #1 then\@body{#2}}\def\If#1#2{\uIf{#1}{#2}\@end{end}}
\def\lIf#1#2{\@line if #1 then #2\par}
\def\uElseIf#1#2{\@line else if #1 then\@body{#2}}\def\ElseIf#1#2{\uElseIf{#1}{#2}\@end{end}}
\def\lElseIf#1#2{\@line else if #1 then #2\par}\def\uElse#1{\@line else\@body{#1}}
\def\Else#1{\uElse{#1}\@end{end}}
\def\lElse#1{\@line else #1\par}\def\eIf#1#2#3{\uIf{#1}{#2}\Else{#3}}\def\leIf#1#2#3{\lIf{#1}{#2 else #3}}
\SetKwFor{For}{for}{do}{end}\SetKwFor{ForEach}{foreach}{do}{end}\SetKwFor{ForAll}{forall}{do}{end}
\SetKwFor{While}{while}{do}{end}\SetKwFor{Switch}{switch}{do}{end}\SetKwFor{Case}{case}{do}{end}
\def\Repeat#1#2{\@line repeat\@body{#2}\@line until #1\par}\SetKwBlock{Begin}{begin}{end}
\SetKwInput{KwIn}{Input}\SetKwInput{KwOut}{Output}\SetKwInput{KwData}{Data}\SetKwInput{KwResult}{Result}
\SetKw{KwTo}{to}\SetKw{KwRet}{return}\SetKw{Return}{return}\def\BlankLine{\par}
\def\LinesNumbered{\def\@linesnumbered{}}\def\DontPrintSemicolon{}\def\SetAlgoLined{}
\NewDocumentCommand\tcp{som}{ // #3\par}\NewDocumentCommand\tcc{som}{ /* #3 */\par}
"""
