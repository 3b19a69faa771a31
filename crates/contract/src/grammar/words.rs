//! Every word that the grammar knows. `|` separates phrases, and `the` stands for any article or none.

use crate::sentence::{ClickKind, Modifier, Operator, Role, Side, State, StorageArea};

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident = $phrases:expr;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Word {
            $($(#[$doc])* $name,)*
        }

        impl Word {
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn phrases(self) -> &'static str {
                match self {
                    $(Self::$name => $phrases,)*
                }
            }
        }
    };
}

impl Word {
    /// Whether a text is one of the phrases, in either letter case.
    pub(super) fn has(self, text: &str) -> bool {
        self.phrases().split('|').any(|phrase| phrase.eq_ignore_ascii_case(text))
    }
}

/// The lists of phrases in the tables that tokens are matched against.
pub(super) fn table_lists() -> impl Iterator<Item = &'static str> {
    fn of<T>(table: Table<T>) -> impl Iterator<Item = &'static str> {
        table.iter().map(|(phrases, _)| *phrases)
    }
    let tables = of(CLICKS).chain(of(ROLES)).chain(of(STATES)).chain(of(BOUNDS)).chain(of(STORAGE));
    tables.chain(of(MILLISECONDS)).chain(of(SIDES))
}

words! {
    // Joints.
    Article = "a|an|the";
    Filler = "now|please|currently";
    Opening = "first|next|finally|also|and|then|after that|afterwards|lastly|immediately|on the page ,|\
        on the current page ,";
    And = "and|, and|,";
    Comma = ",";
    Colon = ":";
    Then = "then|, then|and then|, and then";
    That = "that";
    Or = "or|nor|either";
    In = "in|inside|inside of|within";
    Under = "under|underneath|beneath";
    Within = "within|in at most|in no more than";
    UpTo = "up to|at most|for up to|for at most|no more than";
    ScopeFirst = "in|inside|within|for|on";
    Into = "into|in|in to|to";
    From = "from|in";
    To = "to|onto|into";
    On = "on|in|against";
    Of = "of";
    For = "for";
    With = "with";
    As = "as";
    Exactly = "exactly";
    No = "no";
    Condition = "if|when|whenever|while|unless|once|otherwise|else|in case|only if|depending";
    Pronoun = "it|its|them|they|their|this|these|those|same|previous|earlier";
    Quantifier = "every|each|all|any|some|only|both|other|another|several";
    Indefinite = "a|an";
    AndOrBut = "and|, and|,|but|, but";
    ButNot = "but not|, but not|and not|, and not|, not|and no|, and no|but no|, but no";
    Not = "not";
    Neither = "no|neither";
    Nor = "or|nor|, or|, nor";
    Both = "both|all";
    Any = "any";
    Only = "only|exactly these items :|exactly these items|exactly the items";
    Every = "every|each|all|all the|all of the|every visible|each visible|all visible";
    If = "if|only if";
    FailIf = "fail if|fail the test if|fail this step if|fail the step if|the test fails if|the test should fail if";
    It = "it";
    /// Before a role word, points back at a record.
    Same = "that|this|the same|that same";
    Its = "its";
    Assigned = ":|=|as|set to|equal to|with the value";
    Upon = "on";
    Beside = "next to|beside|for";
    InOrder = "in that order|in this order|in order|, in that order|, in this order|, in order";

    // Verbs of actions.
    Add = "add|create";
    Delete = "delete|remove";
    Submit = "submit";
    Toggle = "toggle|flip";
    TurnOn = "turn on|switch on|enable|toggle on";
    TurnOff = "turn off|switch off|disable|toggle off";
    Mark = "mark";
    Search = "search for";
    Expand = "expand|unfold";
    Collapse = "collapse";
    Close = "close";
    Append = "append";
    Paste = "paste";
    Replace = "replace";
    Highlight = "highlight";
    Move = "move|slide|adjust";
    Read = "read|get";
    Locate = "locate|find|look for|look at|inspect";
    Leave = "leave|keep";
    Pause = "pause|sleep";
    GoTo = "go to|go back to|navigate to|open|visit|browse to|load|return to|head to|open up|launch|navigate back to|\
        go directly to|navigate directly to|start at";
    Reload = "reload|refresh|hard reload|hard refresh";
    Back = "go back|navigate back|go back to the previous page|navigate back to the previous page|\
        return to the previous page|press the browser back button|click the browser back button";
    Forward = "go forward|navigate forward";
    Hover = "hover|hover over|hover on|move the mouse over|move the mouse to|mouse over";
    Type = "type|type in|enter|input|write|key in";
    Fill = "fill|fill in|fill out|replace|populate";
    Set = "set|change|update";
    Clear = "clear|empty|clear out|clear the contents of|clear the text in";
    Press = "press|hit";
    Select = "select|choose|pick";
    Tick = "check|tick|check off";
    Untick = "uncheck|untick|deselect";
    Upload = "upload|attach";
    Drag = "drag|drag and drop";
    Scroll = "scroll|scroll through|scroll down in|scroll down through|scroll in|scroll within|scroll inside|scroll down|scroll up|scroll back up|scroll the page|scroll all the way down";
    Accept = "accept|confirm";
    Dismiss = "dismiss|cancel";
    Answer = "answer";
    Switch = "switch to|switch back to";
    Wait = "wait";
    Until = "until|till|for";
    Store = "store|save|remember|capture|record|note down|extract";
    Call = "call|send";
    Run = "run|execute|run the command";
    Restart = "restart";
    Afresh = "start afresh|start a new browser session|start a fresh browser session";
    Verify = "verify|assert|confirm|ensure|expect|check|make sure|validate|expected :|expected result :|double-check|\
        double check|observe that|note that|see that|expected|expected outcome :";

    // What actions act on.
    Application = "the application|the app|the server";
    StartPage = "the application|the app|the site|the website|the start page|the web app|the start url|the base url";
    HomePage = "the home page|the homepage";
    InBrowser = "in the browser";
    Page = "the page|the current page|the screen|the app|the application|the ui|the site|the page body";
    OnPage = "on the page|on the screen|anywhere on the page|in the page|on screen|anywhere|in the ui|\
        somewhere on the page";
    OnScreen = "on the screen|on screen";
    NativeDialog = "the dialog|the alert|the prompt|the confirmation|the confirmation dialog|the confirm dialog";
    NewTab = "the new tab|the new window|the newly opened tab";
    PreviousTab = "the previous tab|the previous window";
    Key = "key|keys";
    Option = "the option|the options";
    Suggestions = "the suggestions|the list of suggestions|the suggestion list|the suggestions list|the options|\
        the list of options|the autocomplete suggestions";
    /// Before a quote, says that it is a stretch of text and no option.
    Passage = "the word|the words|the text|the phrase|the sentence";
    Content = "the text|the content|the contents|the value|its text|its content|its value|all the text|all text|everything";
    AtTheEnd = "at the end of|to the end of";
    Outside = "outside|outside of|anywhere outside|anywhere outside of|away from";
    Files = "the file|the files";
    Times = "times";
    Down = "down|up";
    Body = "with the body|with the json body|with json|with the payload";
    SaveResponse = "save the response as|store the response as";
    Request = "request to|request";
    Variable = "the variable|the variable named|the variable called";
    At = "at";
    Top = "the top|the very top";
    Bottom = "the bottom|the very bottom|the end";
    IntoView = "into view";
    View = "page|screen|view";
    Cart = "the cart|the basket|the bag|the shopping cart";
    New = "new|same|other";
    Another = "another|a second|a third|one more";
    Entitled = "with the name|with the title|with the text|saying|reading";
    Done = "done|complete|completed";
    NotDone = "not done|incomplete|not completed|undone";
    Switched = "on|off|true|false|enabled|disabled|checked|unchecked";
    SwitchedOn = "on|switched on|turned on|toggled on";
    SwitchedOff = "off|switched off|turned off|toggled off";
    Again = "again|once|once more|one more time|a second time|exactly once";
    Twice = "twice|two times";
    /// What the buttons that send off a typed text are called.
    Submitting = "add|save|submit|create|send|post";
    /// An action's purpose may start with one of these. `to confirm that …` and `to see …` make claims.
    Purpose = "open|close|submit|save|add|create|edit|delete|remove|continue|proceed|start|begin|finish|apply|enable|\
        disable|send|go|sign|log|search|expand|collapse|dismiss|cancel|switch|return|place|complete|mark|focus|commit|\
        toggle|filter|sort|copy|share|navigate|accept|new";
    Stored = "the stored|the saved|the remembered|the stored value|the stored value of|the variable|\
        the previously stored|the recorded|the captured";

    // Targets.
    Element = "element|elements";
    Text = "the text|the message";
    Labelled = "labelled|labeled|named|called|titled|with the label|with the name|with the accessible name|\
        with the aria-label|with the placeholder|whose label is|whose name is";
    Containing = "containing|that contains|which contains|with the text|containing the text|showing|that shows|\
        that includes|with the title";
    TestId = "with the test id|with the test-id|with the testid|with the data-testid|whose test id is|\
        whose data-testid is|having the test id|with the data-test-id";
    Matching = "matching|matching the selector|with the selector";
    Last = "last";
    /// Beside a quote, only says that the quote is a text on the page.
    Caption = "the text|the message|the exact text|the words|the word|the phrase|the label|the error|\
        the error message|the error text|the success message|the confirmation message|the validation message|\
        the validation error|the warning|the warning message|the notice|the notification|the toast|the toast message|the snackbar|\
        the banner|the badge|the status|the status message|the status text|the hint|the empty state|\
        the empty-state message|the empty state message|the order|the order number";
    Saying = "saying|reading|that says|that reads|with the text";
    /// Beside a quote, stands for an item.
    Record = "task|todo|to-do|entry|product|note|comment|record|line item|todo item";
    Records = "task|tasks|todo|todos|entry|entries|product|products|note|notes|comment|comments|record|records|result|\
        results|order|orders";
    /// After the name of something that is clicked, says how it looks.
    Control = "icon|toggle|switch|filter|control|chip|pill|tile|toggle switch|title";
    /// A part of a page that has no role, and is known by its id.
    Widget = "badge|counter|chart|graph|logo|spinner|grid|toolbar|canvas|map|avatar|calendar|carousel|widget|\
        indicator|search bar|player|drawer|preview";
    /// Labels that a number belongs to.
    Measure = "total|subtotal|tax|price|quantity|qty|balance|amount|discount|shipping|score|stock|fee";
    Window = "window";
    Column = "column|cell";
    Left = "left|remaining";
    /// In lower case, these describe something, so they are in no name.
    Vague = "correct|incorrect|right|wrong|valid|invalid|proper|appropriate|suitable|relevant|expected|similar|\
        friendly|helpful|random|arbitrary|unique|real|fake|available|matching|corresponding|respective|updated|newly|\
        original|red|green|blue|yellow|orange|grey|gray|black|white|purple|bold|big|small|large|tiny|top|bottom|upper|\
        lower|corner|middle|centre|center|something|anything|nothing|everything|whatever|whichever|cheapest|highest|\
        lowest|newest|oldest|latest|empty|highlighted|ascending|descending|alphabetical|disabled|enabled|selected|\
        checked|unchecked";
    /// What is not on the page under that name, so that it is neither a label nor a scope.
    Unseen = "page|screen|view|url|path|title|browser|window|viewport|console|network|request|response|api|server|\
        backend|database|storage|localstorage|cookie|session|log|logs|output|file|status code|exit code|user|app|\
        background|colour|color|width|height|font|layout|order|mode|theme|row count|length|value|test|step|clipboard|\
        dom|html|source|way|end|meantime";
    /// With a capital, these verbs are labels.
    AlsoNoun = "lists|matches|missing|changes to";
    /// Two words that are one name, although the second is a joint or the first a position.
    Compound = "sign in|log in|check in|opt in|zoom in|first name|last name|second name|add to cart|add to basket|\
        add to bag|go to checkout|proceed to checkout|continue to checkout|buy now|pay now|select all|clear all|\
        view all|show all|mark all|date of birth";
    /// May stand inside an unquoted name that ends in a role word: `the Add to cart button`.
    NameJoint = "to|of|for|with|as|on|in|and|all|now";
    /// With the other joints, what an unquoted name cannot hold.
    Reserved = "not|never|without|but|except|than|which|where|there|at|by|under|above|below|before|after|next to|\
        near|beside|still|again|twice|times|until|instead|so|because|via|using|was|were|will|be|should|must|can|does|\
        do|only|over|across|through|while|successfully|correctly|properly|instantly|alone|anymore|yet";

    // Claims.
    Is = "is|are|should be|must be|to be|becomes|become|has become|to become|will be|should now be|is still set to|\
        is set to|should be set to";
    IsNot = "is not|are not|isn't|aren't|should not be|shouldn't be|must not be|to not be|not to be|is never|\
        are never|should never be|must never be|will not be";
    Never = "never";
    ExactText = "the exact text";
    Visible = "visible|shown|displayed|present|listed|rendered|showing";
    Hidden = "hidden|invisible|gone|absent|missing";
    AllShow = "show|display|contain|include";
    Removed = "removed|deleted";
    Open = "open";
    Closed = "closed|dismissed";
    Opens = "opens|should open|to open";
    Closes = "closes|should close|to close";
    HasFocus = "has focus|has the focus|should have focus|receives focus";
    HasNot = "does not have|doesn't have|should not have";
    Sees = "you see|you should see|you can see|i see|i should see|i can see|we see|the user sees|the user should see|\
        the user can see|should see|shows|displays|should show|should display";
    SeesNot = "you do not see|you don't see|you should not see|i do not see|i should not see|the user does not see|\
        the user should not see|should not see|does not show|should not show";
    Loaded = "loads|has loaded|is loaded|loaded|to load|should load|is fully loaded|has fully loaded|to fully load|\
        to finish loading|finishes loading|has finished loading|to be loaded|loads successfully|loaded successfully|\
        has loaded successfully|loads fully|to load completely";
    WithoutErrors = "without errors|with no errors|without any errors|without console errors|with no console errors";
    Arrives = "you are on|we are on|the user is on|the browser is on|the browser is at|you land on|the user lands on|\
        you are redirected to|the user is redirected to|the browser is redirected to|the page redirects to|\
        the app redirects to|the page navigates to|the browser navigates to|the url changes to|the url path is";
    Still = "still|should still";
    NoLonger = "no longer|should no longer";
    Appears = "appears|appear|to appear|should appear|shows up|show up|to show up|must appear|can be seen|\
        has appeared|reappears|renders|to render";
    AppearsNot = "does not appear|doesn't appear|do not appear|should not appear|must not appear|cannot be seen|\
        never appears|should never appear|must never appear";
    Disappears = "disappears|disappear|to disappear|should disappear|goes away|to go away|has disappeared";
    Remains = "remains|remain|stays|stay|should remain|should stay|must remain";
    Shows = "shows|displays|should show|should display|must show|to show|lists|should list|to display|must display|\
        is showing|is displaying|should now show";
    ShowsNot = "does not show|doesn't show|does not display|doesn't display|should not show|must not show|\
        does not list|should not display|should not list|do not show|to not show";
    Contains = "contains|includes|should contain|should include|must contain|to contain|to include|must include";
    ContainsNot = "does not contain|doesn't contain|does not include|doesn't include|should not contain|\
        must not contain|should not include";
    Reads = "reads|says|should read|to read|has the text|should have the text|should say|to say|must read|\
        to have the text|has the exact text|updates to|changes to|to change to";
    Says = "says|should say|to say|must say|saying";
    IsAt = "is at|should be at|stands at";
    Has = "has|have|should have|must have|to have";
    Equals = "equals|should equal|must equal|to equal|=|==";
    Matches = "matches|should match|must match|to match";
    MatchesNot = "does not match|doesn't match|should not match|must not match";
    Pattern = "the pattern|the regex|the regular expression";
    EqualsNot = "does not equal|doesn't equal|should not equal|differs from|!=";
    StartsWith = "starts with|begins with|should start with";
    EndsWith = "ends with|should end with";
    Empty = "empty|blank";
    Exists = "exists|should exist|to exist|is set";
    ExistsNot = "does not exist|doesn't exist|should not exist|is not set";
    Changed = "has changed|changed|was changed";
    Unchanged = "has not changed|did not change|is unchanged";
    There = "there is|there are|there should be";
    Before = "before|above";
    After = "after|below";
    Returns = "returns|returned|responded with|responds with|should return";
    Status = "the status|the status code";
    Downloaded = "was downloaded|is downloaded|has been downloaded";
    Literal = "true|false|null";
    Turns = "turns|has turned|has changed to|changes to|has reverted to|reverts to|has switched to|switches to";
    Colour = "colour|color";
    Dark = "dark";
    Light = "light";
    NoConsoleErrors = "there are no console errors|no console errors|the console has no errors|\
        the console shows no errors|there are no errors in the console|there are no javascript errors|\
        no javascript errors|no console errors appear|no console errors are logged|no console errors are shown|\
        no console errors occurred|no console errors occur|no errors appear in the console|no errors in the console|\
        the browser console has no errors|the browser console shows no errors|the page has no console errors|\
        there are no errors in the browser console";
    NoFailedRequests = "no requests failed|no request failed|no network requests failed|there are no failed requests|\
        no failed requests|no requests fail|there are no failed network requests";

    // What claims are about.
    Value = "the value";
    Amount = "the value|the amount|the number|the figure|the price|the count|the text";
    /// Attributes that need no quotes and no word "attribute".
    KnownAttribute = "href|src|placeholder|alt";
    NextTo = "next to|beside|shown next to|displayed next to|shown beside|displayed beside|near|shown near|shown for|\
        displayed for|labelled|labeled|adjacent to";
    NumberOf = "the number of|the count of";
    Attribute = "attribute";
    Url = "the url|the page url|the current url|the browser url|the address bar|the current page url";
    Title = "the title|the page title|the document title|the browser title|the tab title|the title of the page|\
        the window title|the title of the window";
    Cookie = "the cookie";
    Clipboard = "the clipboard|the clipboard text|the clipboard content|the clipboard contents";
    StorageKey = "key|item|entry";
    Background = "the page background|the background|the page's background|the background of the page";
    File = "the file";
    Query = "the query|the sql query";
    Items = "item|items";
    ThatValue = "the stored value|that value|this value";
    Rows = "row|rows";
    Log = "the application log|the app log|the server log|the log";
    ExitCode = "the exit code|the exit status";
    Output = "the output|the command output";

    // Clauses that run nothing.
    DoNot = "do not|don't|never";
    /// What a prohibition may forbid, beside the verbs of actions.
    Deed = "use|add|create|delete|remove|edit|modify|submit|close|leave|log|sign|touch|interact|navigate|go|scroll|\
        switch|retry|repeat|try|attempt|guess|search|pay|buy|place|complete|perform|make|take|do|follow|reset|change|\
        alter|send|save|refresh|purchase|order|start|invent|assume|fix|skip|move|mark|approve|publish|import";
    Remark = "note :|nb :|n.b :|comment :|context :|background :|why :|tip :|this step|this test|this scenario";
    /// A remark on what a step does, as against what the product should do.
    Prepares = "prepares|sets up|seeds|cleans up";
    /// All that another remark may be made of. Any wider vocabulary could state a claim.
    Harmless = "a|an|the|this|is|on|for|of|only|just|may|can|be|take|takes|while|moment|few|seconds|slow|flaky|cold|\
        start|first|run|step|test|setup|set-up|cleanup|preparation|optional|smoke|regression|manual|ci|locally|\
        read-only|non-destructive|work|in|progress|draft|,";
    Aside = "take a screenshot|take a screenshot of the page|capture a screenshot|take screenshots|do nothing else|\
        stop here";
    Report = "report|describe|summarise|summarize";
    Finding = "the result|the results|the outcome|the total|the value|the url|the title|what you see|what is shown";
    Following = "the following";
    Covers = "this|step|test|covers|verifies|@verifies|proves|checks|for|criterion|criteria|acceptance|and|,|:";
    /// Beside the verbs of claims, what makes a remark sound like one.
    Claim = "should|must|shall|will|was|were|be|been|not|no|never|without|that|fail|fails|pass|passes|expected|\
        expects|requires|needs|see|sees|stays|remains|becomes|gets|only|always|cannot|can't";
    /// A line that starts with one of these, with a capital, starts a sentence.
    Starter = "an|the|in|inside|within|for|on|if|when|there|it|no|note|this|do|don't|never|then|now|please|finally";
}

/// The words that start an instruction, beside those of [`CLICKS`].
#[rustfmt::skip]
pub(super) const VERBS: &[Word] = &[
    Word::GoTo, Word::Reload, Word::Back, Word::Forward, Word::Hover, Word::Type, Word::Fill, Word::Set, Word::Clear,
    Word::Press, Word::Select, Word::Tick, Word::Untick, Word::Upload, Word::Drag, Word::Scroll, Word::Accept,
    Word::Dismiss, Word::Answer, Word::Switch, Word::Wait, Word::Store, Word::Call, Word::Run, Word::Restart,
    Word::Verify, Word::Add, Word::Delete, Word::Submit, Word::Toggle, Word::TurnOn, Word::TurnOff, Word::Mark,
    Word::Search, Word::Expand, Word::Read, Word::Locate, Word::Leave, Word::Pause, Word::FailIf, Word::Afresh,
    Word::Collapse, Word::Close, Word::Append, Word::Paste, Word::Highlight, Word::Move,
];

#[rustfmt::skip]
pub(super) const CLAIM_VERBS: &[Word] = &[
    Word::Is, Word::IsNot, Word::Visible, Word::Hidden, Word::Appears, Word::Disappears, Word::Remains, Word::Shows,
    Word::ShowsNot, Word::Contains, Word::ContainsNot, Word::Reads, Word::Has, Word::Equals, Word::EqualsNot,
    Word::StartsWith, Word::EndsWith, Word::Exists, Word::ExistsNot, Word::Returns, Word::HasNot, Word::Opens,
    Word::Closes, Word::AppearsNot, Word::Matches, Word::MatchesNot,
];

/// What a sentence cannot end with, and an unquoted name cannot hold.
#[rustfmt::skip]
pub(super) const JOINTS: &[Word] = &[
    Word::Article, Word::And, Word::Or, Word::That, Word::In, Word::Into, Word::From, Word::To, Word::On, Word::Of,
    Word::For, Word::With, Word::As, Word::Exactly, Word::No, Word::Condition, Word::Labelled, Word::Containing,
    Word::Matching,
];

pub(super) type Table<T> = &'static [(&'static str, T)];

pub(super) const CLICKS: Table<ClickKind> = &[
    ("click|click on|tap|tap on|left-click|click into", ClickKind::Single),
    ("double-click|double click|double-click on|double click on|doubleclick", ClickKind::Double),
    ("right-click|right click|right-click on|right click on", ClickKind::Right),
    ("shift-click|shift click|shift+click|shift-click on|shift click on", ClickKind::Holding(Modifier::Shift)),
    (
        "control-click|control click|control+click|ctrl-click|ctrl click|ctrl+click|control-click on|ctrl-click on",
        ClickKind::Holding(Modifier::Control),
    ),
    ("alt-click|alt click|alt+click|option-click|alt-click on", ClickKind::Holding(Modifier::Alt)),
    ("meta-click|cmd-click|cmd click|cmd+click|command-click|cmd-click on", ClickKind::Holding(Modifier::Meta)),
];

pub(super) const SIDES: Table<Side> = &[
    ("above|before|in front of|to the left of|just above|to just above|up above", Side::Before),
    ("below|after|to the right of|just below|to just below|down below", Side::After),
];

pub(super) const ROLES: Table<Role> = &[
    ("button|icon button|toggle button|filter button", Role::Button),
    ("link|hyperlink|nav link|navigation link|filter link", Role::Link),
    (
        "field|input|box|textbox|textarea|text box|text field|text area|text input|input field|input box|number input|\
        number field|spin button|spinbutton|date picker|datepicker|time picker|file input|file field",
        Role::Field,
    ),
    ("checkbox|check box", Role::Checkbox),
    ("radio button|radio", Role::Radio),
    (
        "dropdown|drop-down|dropdown menu|dropdown list|select box|combobox|drop down|selector|\
        select menu|combo box|listbox|list box|multi-select|multiselect|autocomplete",
        Role::Dropdown,
    ),
    ("option|suggestion", Role::Option),
    ("tab", Role::Tab),
    ("heading|main heading|page heading|headline", Role::Heading),
    ("dialog|modal|dialog box|modal dialog|popup|pop-up", Role::Dialog),
    ("list|tree|tree view", Role::List),
    ("item|list item|tree item|tree node", Role::Item),
    ("table|data grid|tree grid|treegrid", Role::Table),
    ("row|table row", Role::Row),
    ("cell", Role::Cell),
    ("card", Role::Card),
    ("section|region|panel|area|pane", Role::Section),
    ("form", Role::Form),
    ("menu|submenu|sub-menu|context menu", Role::Menu),
    ("menu item", Role::MenuItem),
    ("image", Role::Image),
    ("alert", Role::Alert),
    ("header|page header", Role::Header),
    ("footer|page footer", Role::Footer),
    (
        "navigation|navigation bar|navbar|nav bar|nav|top navigation|main navigation|top nav|top navigation bar|\
        navigation menu",
        Role::Navigation,
    ),
    ("sidebar", Role::Sidebar),
    ("editor|code editor|text editor|rich text editor|rich-text editor", Role::Editor),
    ("slider|range slider", Role::Slider),
    ("switch|toggle|toggle switch", Role::Switch),
    ("progress bar|progressbar|meter", Role::Meter),
    ("column header|column heading|column title", Role::ColumnHeader),
    ("toast|toast message|toast notification|snackbar", Role::Toast),
    ("tooltip|tool tip", Role::Tooltip),
    ("badge", Role::Badge),
];

pub(super) const STATES: Table<(State, bool)> = &[
    ("enabled", (State::Enabled, true)),
    ("disabled", (State::Enabled, false)),
    ("checked|ticked", (State::Checked, true)),
    ("unchecked|unticked", (State::Checked, false)),
    ("selected", (State::Selected, true)),
    ("unselected", (State::Selected, false)),
    ("focused|focussed", (State::Focused, true)),
    ("expanded", (State::Expanded, true)),
    ("collapsed", (State::Expanded, false)),
    ("pressed", (State::Pressed, true)),
    ("unpressed", (State::Pressed, false)),
    (
        "partly checked|partially checked|half checked|half-checked|partly ticked|half-ticked|indeterminate",
        (State::PartlyChecked, true),
    ),
    ("invalid|marked invalid|marked as invalid", (State::Invalid, true)),
    ("valid", (State::Invalid, false)),
    ("required|mandatory|marked required|marked as required", (State::Required, true)),
    ("optional", (State::Required, false)),
    ("read-only|readonly|read only", (State::ReadOnly, true)),
    ("editable", (State::ReadOnly, false)),
];

/// What may stand between "is" or "has" and a value.
pub(super) const BOUNDS: Table<Operator> = &[
    ("exactly|equal to|the same as|identical to|only|precisely", Operator::Equals),
    ("other than|different from|different than|different to", Operator::Differs),
    ("greater than|more than|higher than|larger than|bigger than|>", Operator::Greater),
    ("less than|fewer than|lower than|smaller than|<", Operator::Less),
    ("at least|greater than or equal to|no less than|no fewer than|>=", Operator::AtLeast),
    ("at most|less than or equal to|no more than|<=", Operator::AtMost),
];

pub(super) const STORAGE: Table<StorageArea> = &[
    ("the localstorage|the local storage", StorageArea::Local),
    ("the sessionstorage|the session storage", StorageArea::Session),
];

pub(super) const MILLISECONDS: Table<u32> =
    &[("millisecond|milliseconds|ms", 1), ("second|seconds|sec|secs|s", 1000), ("minute|minutes", 60_000)];

pub(super) const NUMBERS: &[&str] =
    &["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

pub(super) const ORDINALS: &[&str] =
    &["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

pub(super) const METHODS: &[&str] = &["get", "post", "put", "patch", "delete", "head", "options"];

/// How the ids of criteria start, where one is written beside a sentence: `(AC-1)`.
pub(super) const CRITERION_PREFIXES: &[&str] = &["ac", "req", "fr", "nfr", "uc", "tc", "crit"];

pub(super) const MODIFIERS: Table<Modifier> = &[
    ("control|ctrl", Modifier::Control),
    ("alt|option", Modifier::Alt),
    ("shift", Modifier::Shift),
    ("meta|cmd|command", Modifier::Meta),
];

/// Spelt without spaces.
pub(super) const KEYS: Table<&str> = &[
    ("enter|return", "Enter"),
    ("tab", "Tab"),
    ("escape|esc", "Escape"),
    ("space|spacebar", "Space"),
    ("backspace", "Backspace"),
    ("delete|del", "Delete"),
    ("insert", "Insert"),
    ("home", "Home"),
    ("end", "End"),
    ("pageup", "PageUp"),
    ("pagedown", "PageDown"),
    ("arrowup|uparrow|up", "ArrowUp"),
    ("arrowdown|downarrow|down", "ArrowDown"),
    ("arrowleft|leftarrow|left", "ArrowLeft"),
    ("arrowright|rightarrow|right", "ArrowRight"),
];

/// Words that make a clause a claim wherever they stand, and words that do unless they only describe something.
pub(super) const CLAIMING: (&str, &str) = (
    "verify|assert|confirm|ensure|expect|expected|validate|should|must|sure|fail|whether",
    "check|is|are|was|were|isn't|aren't|has|have|does|doesn't|shows|displays|contains|appears|appear|reads|equals|\
     matches|remains|stays|becomes|changes|updates|increases|decreases|disappears|lists|says|looks|can|cannot|will|see",
);
pub(super) const SUBORDINATING: &str = "that|which|whichever|whatever|whose|who|where|if|when|once|until|while|unless";
pub(super) const NEGATING: &str = "not|no|never|none|nothing|neither|nor|without|cannot|gone|hidden|absent|missing|removed|\
    deleted|disappears|disappeared|closed|closes|empty|disabled|unchecked|unticked|collapsed|unpressed|valid|optional|editable|greyed|grayed|off|only|\
    different|differs|changed|changes|unchanged|instead|fail";
pub(super) const BOUNDING: &str = "least|most|more|less|fewer|greater|higher|lower|above|below|over|under|than|between|\
    exceeds|exceed|within|positive|negative|increased|increases|decreased|decreases|several|multiple|some";
