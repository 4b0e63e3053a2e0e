"""List the English words that reading treats differently from others of their part of speech."""

from kbcomplete.corpus.words import word_set

#: In `a slice of bread`, the phrase is about what follows `of`.
MEASURES = word_set(
    """
    kind type sort form variety species breed style piece slice bit chunk lot bunch group pair
    couple number amount series set pile stack row line half rest some all each one most many few
    several both more plenty dozen handful pinch dash splash drop drizzle sprinkle dollop knob
    spoon spoonful tablespoon teaspoon tbsp tsp pound ounce gram liter litre clove sprig stick cube
    sheet strip layer scoop portion loaf block patch game match round herd flock pack crowd team
    mix mixture blend tiny little hundred thousand million deal
    """
)
#: These are measures too, and they also hold what they measure.
CONTAINERS = word_set(
    """
    cup glass bowl bottle jar can bucket bag box pot plate pan tray basket tub tube pitcher mug wok
    skillet saucepan dish container
    """
)
#: In `on top of the stove`, the place is what follows `of`.
SIDES = word_set(
    """
    top bottom side middle center centre edge end front back inside outside corner part area rear
    left right surface course vicinity
    """
)
#: These nouns relate two things, in either order: `rust is an effect of damp`, `an effect of damp
#: is rust`.
RELATING_NOUNS = word_set(
    """
    part component section segment division portion member element ingredient purpose job function
    role use goal aim point reason step thing stage way method manner means technique effect result
    consequence cause source habitat home place symbol sign emblem example instance product work
    creation name word term
    """
)
#: What one person does or has says nothing about people.
PEOPLE = word_set(
    """
    man woman boy girl lady guy male female gentleman person people kid child adult teen teenager
    toddler youngster individual human someone somebody everyone everybody anyone other friend
    family couple group mom dad mother father son daughter brother sister wife husband grandma
    grandpa parent cousin uncle aunt member participant subject folk fellow bunch figure
    """
)
#: Captions use these to speak of the recording, or of when and how something happens in it.
SCENERY = word_set(
    """
    camera screen video clip shot scene frame footage image picture photo background foreground
    view angle closeup close logo text title credit intro introduction outro caption graphic word
    website slide sequence replay motion slow ending beginning start
    time day moment minute second hour while today tonight yesterday week year weekend turn
    way process step thing object item stuff something anything everything nothing one place
    position direction distance lot bit piece type kind number example result point order front
    side top bottom middle center end part area left right rest half set mixture ingredient
    substance product material content device equipment movement move technique act activity
    """
)
#: These only lead up to another verb, which has their subject: `begins to dance`.
AUXILIARY_VERBS = word_set(
    """
    begin start continue proceed keep go go_on resume finish try attempt appear seem see show
    have need get tend manage decide end end_up come prepare demonstrate learn know feel
    """
)
#: With any object, these say too little to be one end of a fact.
EMPTY_VERBS = word_set(
    """
    be have get go come see show look watch appear seem begin start continue proceed keep resume
    finish end try attempt use want need like love enjoy hate dislike prefer crave know think
    believe mean say tell talk speak ask explain describe discuss demonstrate display present
    introduce feature include involve contain consist compose comprise require cause result lead
    follow let help allow become remain stay happen occur find give bring leave return decide
    focus pan zoom fade capture call name consider define belong represent symbolize symbolise
    depend lack wish hope avoid prevent live exist locate tend own possess trigger entail
    """
)
#: These say enough only with an object: `make bread`, but not `bread can be made`.
LIGHT_VERBS = word_set(
    """
    do make take put set place add hold grab move turn pick pick_up put_down set_down take_out
    remove stand sit lay lie walk stop point approach enter reach pass face touch perform work
    handle position transfer put_on take_off put_in add_in hold_up show_off lift raise lower
    prepare
    """
)
#: These only say that something is moved. A tool or a place is not for that.
HANDLING_VERBS = word_set(
    """
    put place add set lay transfer remove grab move pick_up put_down set_down take_out put_in add_in
    hold_up show_off put_on take_off position stand sit lie drop point touch approach reach face
    """
)
#: What these say of a thing in a caption holds for that one thing.
INCIDENTAL_ADJECTIVES = word_set(
    """
    black white red blue green yellow orange purple pink brown gray grey dark light bright colorful
    colored blond blonde gold golden silver tan beige
    big small large little tiny huge giant long short tall high low wide narrow medium thick thin
    old young new older younger elderly good bad great nice best better beautiful pretty lovely
    amazing awesome wonderful cool fun happy excited perfect favorite interesting cute special ready
    first second third last final next other same different various several many few more most
    multiple numerous single whole entire own only such certain left right front back top bottom
    main able available present visible close full male female much less extra additional remaining
    common important useful popular
    """
)
#: However often a corpus has `hot pan`, it is still a pan.
STATES = INCIDENTAL_ADJECTIVES | word_set("hot cold warm cool fresh dry wet clean dirty empty")
#: Before a noun, these say what it is made of.
MATERIALS = {
    **{
        noun: noun for noun in word_set("wood metal plastic glass steel rubber leather stone brick")
    },
    **{noun: noun for noun in word_set("concrete cardboard wool cotton silk clay bamboo copper")},
    **{noun: noun for noun in word_set("marble nylon iron aluminum foam canvas cement brass")},
    "wooden": "wood",
    "woolen": "wool",
}
#: These form a compound with the noun before them, even in a list that has no commas.
COMPOUND_HEADS = word_set(
    """
    sauce oil powder paste juice seed stock broth flake leaf mixture mix vinegar processor pan
    sheet crumb yolk white zest syrup extract starch slice piece breast thigh wing fillet sprout
    wrapper dressing seasoning soda paper masala
    """
)
