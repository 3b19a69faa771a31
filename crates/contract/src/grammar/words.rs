//! Every word that the grammar knows. `|` separates phrases, and `the` stands for any article or none.

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident = $phrases:expr;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Word {
            $($(#[$doc])* $name,)*
        }

        impl Word {
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }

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

words! {
    // Joints.
    Article = "a|an|the";
    Filler = "now|please|currently";
    Opening = "first|next|finally|also|and|then|after that|afterwards|lastly|immediately|now|please|on the page ,|\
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
    LeadIn = "from|without|after|under";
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
    Confirm = "confirm in the dialog";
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
    StartPage = "the application|the app|the site|the website|the start page|the web app|the start url|the base url|\
        the application url|the app url|the site url|the website url|the url of the application|the web application|\
        the platform|the portal|the web site";
    HomePage = "the home page|the homepage";
    /// After a name, may be the application itself as well as something in it.
    Whole = "application|system|website|homepage";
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
        toggle|filter|sort|copy|share|navigate|accept|new|fill|load|upload|download|export|reset|restart";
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
    Vague = "dummy|specific|particular|certain|correct|incorrect|right|wrong|valid|invalid|proper|appropriate|suitable|relevant|expected|similar|\
        friendly|helpful|random|arbitrary|unique|real|fake|available|matching|corresponding|respective|updated|newly|\
        original|red|green|blue|yellow|orange|grey|gray|black|white|purple|bold|big|small|large|tiny|top|bottom|upper|\
        lower|corner|middle|centre|center|something|anything|nothing|everything|whatever|whichever|cheapest|highest|\
        lowest|newest|oldest|latest|empty|highlighted|ascending|descending|alphabetical|disabled|enabled|selected|\
        checked|unchecked|formatted|letters|characters|digits";
    /// What is not on the page under that name, so that it is neither a label nor a scope.
    Unseen = "page|screen|view|url|path|title|browser|window|viewport|console|network|request|response|api|server|\
        backend|database|storage|localstorage|cookie|session|log|logs|output|file|status code|exit code|user|app|\
        background|colour|color|width|height|font|layout|order|mode|theme|row count|length|value|test|step|clipboard|\
        dom|html|source|way|end|meantime|label|download|downloaded file";
    /// With a capital, these verbs are labels.
    AlsoNoun = "lists|matches|missing|changes to";
    /// Two words that are one name, although the second is a joint or the first a position.
    Compound = "sign in|log in|check in|opt in|zoom in|first name|last name|second name|add to cart|add to basket|\
        add to bag|go to checkout|proceed to checkout|continue to checkout|buy now|pay now|select all|clear all|\
        view all|show all|mark all|date of birth";
    /// May stand inside an unquoted name that ends in a role word: `the Add to cart button`.
    NameJoint = "to|of|for|with|as|on|in|and|all|now";
    /// With the other joints, what an unquoted name cannot hold.
    Reserved = "directly|not|never|without|but|except|than|which|where|there|at|by|under|above|below|before|after|next to|\
        near|beside|still|again|twice|times|until|instead|so|because|via|using|was|were|will|be|should|must|can|does|\
        do|need|needs|having|corresponding|only|plus|minus|divided by|multiplied by|+|*|×|over|across|through|while|successfully|correctly|properly|instantly|alone|anymore|yet";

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
        the app redirects to|the page navigates to|the browser navigates to|the app navigates to|\
        the url changes to|the url path is";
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
        no console errors on the page|there are no console errors on the page|no console errors are present|\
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
    Download = "the downloaded file|the download|the exported file|the downloaded csv|the downloaded csv file";
    DatabaseTable = "the database table|the db table";
    Where = "where|with|whose|in which";
    StorageKey = "key|item|entry";
    Background = "the page background|the background|the page's background|the background of the page";
    File = "the file";
    Query = "the query|the sql query";
    Items = "item|items";
    ThatValue = "the stored value|that value|this value";
    Rows = "row|rows";
    Log = "the application log|the app log|the server log|the log";
    ExitCode = "the exit code|the exit status";
    Lines = "line|lines";
    SameAsFile = "is the same as the file|matches the file|equals the file|is identical to the file|\
        matches the golden file|should match the file|is the same as the golden file|matches the contents of the file";
    Database = "the database|the application's database|the app's database|the db";
    Null = "null";
    Elements = "item|items|element|elements|entry|entries";
    SumOf = "the sum of|the total of";
    Double = "twice|double";
    Half = "half|half of";
    Sorted = "sorted|ordered";
    By = "by";
    LooksLike = "looks like|matches the picture|matches the screenshot|should look like|looks the same as|\
        looks like the picture|still looks like";
    NothingCovers = "nothing covers|nothing overlaps|nothing is covering|nothing hides|nothing obscures";
    Covered = "covered|obscured|overlapped|covered by anything|covered by another element|covered up";
    NoBrokenImages = "no images are broken|no image is broken|there are no broken images|no pictures are broken|\
        all images load|all images are loaded|all images have loaded|all the images load|the page has no broken images|\
        no broken images|every image loads|no broken images are shown|no broken images appear";
    ScrollsSideways = "scrolls sideways|scrolls horizontally";
    ScrollsNotSideways = "does not scroll sideways|does not scroll horizontally|has no horizontal scroll|\
        has no horizontal scrollbar|does not overflow horizontally|should not scroll sideways|doesn't scroll sideways|\
        should not scroll horizontally|doesn't scroll horizontally|has no horizontal overflow|has no horizontal scrolling";
    Coloured = "in|coloured|colored|shown in|displayed in|highlighted in|written in";

    // Conditions that a test makes, and calls.
    Make = "make|force";
    RequestsTo = "requests to|all requests to|any request to|the request to|calls to";
    Fail = "fail|to fail|fail with a network error|to fail with a network error";
    FailWith = "fail with|to fail with|fail with the status|fail with http";
    Return = "return|to return|respond with|to respond with|reply with|answer with";
    WorkAgain = "work again|succeed again|work normally|work";
    Error = "error";
    Delay = "delay|slow down";
    Hold = "hold";
    Release = "release";
    GoOffline = "go offline";
    GoOnline = "go online|go back online";
    SetClock = "set the clock to";
    AdvanceClock = "advance the clock by|advance the clock";
    Resize = "resize the window to";
    PreferDark = "prefer the dark scheme";
    PreferLight = "prefer the light scheme";
    LogIn = "log in as";
    WithPassword = "with the password";
    SortBy = "sort by";
    Header = "the header|the headers";
    Token = "the bearer token|the token|the access token|the auth token";
    JsonBody = "the body|the json body|json|the payload|the json payload";
    Input = "the input|the stdin|the standard input";
    EnvironmentVariable = "the environment variable|the env var|the variable|env";

    // For the rows of paraphrases.
    Click = "click|click on|tap|tap on";
    /// Any action of the pointer.
    Point = "click|click on|tap|tap on|double-click|double click|double click on|double-click on|right-click|\
        right click|right click on|right-click on|hover|hover over|hover on|mouse over";
    /// What fields are commonly called, so that a value may follow with nothing between.
    FieldName = "first name|last name|full name|surname|name|username|user name|email|email address|password|title|city|\
        country|address|description|phone|phone number|mobile number|quantity|amount|sku|otp|pin|zip|zip code|\
        postal code|postcode|cvv|card number|company";
    /// What is said of where a control is, which only helps to find it.
    Region = "the left menu|the side menu|the left sidebar|the left navigation|the left nav|the main menu|the top menu|\
        the menu bar|the top bar|the toolbar|the left options|the left side|the left-hand menu|the right side|\
        the navigation panel|the side bar|the left side menu|the left-side menu|the side navigation|\
        the bottom navigation|the bottom navigation bar|the bottom bar|the corner|the top navbar|\
        the left navigation menu|the bottom nav";
    DeveloperTools = "devtools|dev tools|developer tools";
    Unit = "g|kg|mg|ml|l|km|m|cm|mm|mi|lb|lbs|oz|kcal|kb|mb|gb|kwh|%|€|eur|usd|gbp|points|credits|days|hours|min|nights";
    Clicks = "clicks|clicks on|taps|taps on|click|click on";
    Actor = "i|you|we|the user|the visitor|the customer|the admin|they";
    Given = "given|when|but";
    ThisIs = "this is";
    Thing = "task|todo|product|note|comment|order|user|customer|project|pricing|workout|habit|movie|lesson|question|device|item|recipe|article|post|book|event|ticket|invoice|\
        contact|document|folder|tag|category|plan|member|employee|course|booking|issue|report|search|result|entry|record|\
        cart|team|account|expense|job|room|board|channel|playlist|song|guest|filter|nav|navigation|menu|submit|\
        summary|profile|photo|title|name|chip|group|todo|transaction|appointment|student|patient|shopping|main";
    /// What kind of message a message is.
    Notice = "error|inline|inline error|inline validation|validation|validation error|success|confirmation|warning|info|\
        welcome|status|empty-state|empty state|helper|help|toast|alert|flash|field|form|greeting|thank-you|page|new";
    /// What starts a description, and no name.
    Unnamed = "my|your|our|his|her|one|that|next|last|current|default|new|first|second|third";
    /// What cannot be counted or named as an item is.
    Uncounted = "message|error|errors|text|label|seconds|minutes|hours|days|times|characters|words|lines|columns|pages|\
        steps|stars|left|remaining|more|percent|rows|buttons|links|tabs|fields|images|options|cards|icon|out|\
        back|off|up|down|link|cookies|column|key|details|changes|credentials|settings|data|status|state|number|total|count";
    /// Words that say what kind of thing to type, and are not typed themselves.
    Describing = "password|email|e-mail|username|user|name|names|text|value|values|data|details|credentials|address|number|\
        numbers|code|date|amount|title|description|keyword|keywords|query|term|comment|message|url|phone|id|information|\
        info|input|characters|letters|digits|spaces|space|whitespace|string|word|words|content|quantity|otp|pin|answer|\
        today|tomorrow|yesterday|option|item|product|zero|one|two|three|long|short|special|existing|registered|blank|again|\
        enter|tab|none|criteria|results|time|price|location|city|country|note|notes|reason";

    // Values that are described and not given.
    /// Says only that it is the value to use.
    Fitting = "valid|correct|matching|corresponding|appropriate|designated|proper|your|any|some|dummy";
    /// Makes it another value.
    Quality = "invalid|wrong|incorrect|new|old|existing|registered|already registered|unrecognized|unrecognised|very long|unregistered|nonexistent|\
        non-existent|unique|duplicate|short|long|weak|strong|past|future|expired|different|known|unknown";
    DataModifier = "first|last|full|middle|due|phone|mobile|postal|zip|email|card|company|current|permanent|billing|\
        shipping|start|end|birth|expiry|confirm|verification|security|promo|coupon|discount|street|contact|request";
    DataNoun = "name|username|surname|email|e-mail|password|title|city|country|address|description|phone|number|quantity|\
        amount|otp|pin|code|postcode|cvv|date|date of birth|birthdate|time|price|budget|age|keyword|term|query|comment|\
        message|subject|reason|id|url";
    Credentials = "credentials|login credentials|user credentials|login details|login data|username/password|user/password|user/pass";
    Account = "user|account|user account|username and password";
    AndAlso = "and|, and|,|&|+|/";
    FromTestData = "from the test data|from the data set|using the test data";
    SignIn = "log in|login|sign in|log on|log in to the application|login to the application|log into the application|\
        log in to the app|log in to the site|log in to your account|log into your account|log in into your account|log in to the system";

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
    /// Verbs that only the rows of paraphrases know.
    Paraphrased = "log in|login|sign in|log out|sign out|sort|put|re-enter|retype|scroll|reopen|revisit|proceed|count|\
        observe|notice|try to|start typing|use|focus|edit|follow|mock|block|stop|push|choose|filter by|go in|\
        apply|post|rename|increase|decrease|log back in";
}

/// The words that start an instruction, beside those of [`CLICKS`].
#[rustfmt::skip]
pub(super) const VERBS: &[Word] = &[
    Word::GoTo, Word::Reload, Word::Back, Word::Forward, Word::Hover, Word::Type, Word::Fill, Word::Set, Word::Clear,
    Word::Press, Word::Select, Word::Tick, Word::Untick, Word::Upload, Word::Drag, Word::Scroll, Word::Accept,
    Word::Dismiss, Word::Answer, Word::Switch, Word::Wait, Word::Store, Word::Call, Word::Run, Word::Restart,
    Word::Verify, Word::Add, Word::Delete, Word::Submit, Word::Toggle, Word::TurnOn, Word::TurnOff, Word::Mark,
    Word::Search, Word::Expand, Word::Read, Word::Locate, Word::Leave, Word::Pause, Word::FailIf, Word::Afresh,
    Word::Collapse, Word::Close, Word::Append, Word::Paste, Word::Highlight, Word::Move, Word::Make, Word::Delay,
    Word::Hold, Word::Release, Word::GoOffline, Word::GoOnline, Word::AdvanceClock, Word::Resize, Word::PreferDark,
    Word::PreferLight, Word::LogIn, Word::SortBy, Word::Paraphrased,
];

#[rustfmt::skip]
pub(super) const CLAIM_VERBS: &[Word] = &[
    Word::Is, Word::IsNot, Word::Visible, Word::Hidden, Word::Appears, Word::Disappears, Word::Remains, Word::Shows,
    Word::ShowsNot, Word::Contains, Word::ContainsNot, Word::Reads, Word::Has, Word::Equals, Word::EqualsNot,
    Word::StartsWith, Word::EndsWith, Word::Exists, Word::ExistsNot, Word::Returns, Word::HasNot, Word::Opens,
    Word::Closes, Word::AppearsNot, Word::Matches, Word::MatchesNot, Word::LooksLike,
];

/// What a sentence cannot end with, and an unquoted name cannot hold.
#[rustfmt::skip]
pub(super) const JOINTS: &[Word] = &[
    Word::Article, Word::And, Word::Or, Word::That, Word::In, Word::Into, Word::From, Word::To, Word::On, Word::Of,
    Word::For, Word::With, Word::As, Word::Exactly, Word::No, Word::Condition, Word::Labelled, Word::Containing,
    Word::Matching,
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
