"""Short everyday sentences for the bundled models, built from word lists. They are model-labelled.

The public corpora have almost no Serbian about food, products or services, and few plain negations.
"""

import random
from collections.abc import Iterator

# A Serbian adjective is "masculine/stem", or one form where the two are the same.
SERBIAN = {
    "positive": """
        dobar/dobr odličan/odličn sjajan/sjajn divan/divn predivan/predivn prelep prelijep lep lijep
        izvrstan/izvrsn izvanredan/izvanredn fantastičan/fantastičn fenomenalan/fenomenaln savršen
        vrhunski/vrhunsk ukusan/ukusn preukusan/preukusn ljubazan/ljubazn prijatan/prijatn ugodan/ugodn
        udoban/udobn kvalitetan/kvalitetn pouzdan zanimljiv interesantan/interesantn zabavan/zabavn duhovit
        koristan/korisn povoljan/povoljn čist svež svjež uredan/uredn praktičan/praktičn efikasan/efikasn
        profesionalan/profesionaln srdačan/srdačn simpatičan/simpatičn genijalan/genijaln briljantan/briljantn
        besprekoran/besprekorn uspešan/uspešn uspješan/uspješn dirljiv uzbudljiv upečatljiv uverljiv uvjerljiv
        impresivan/impresivn najbolji/najbolj solidan/solidn krasan/krasn prekrasan/prekrasn čaroban/čarobn
        pametan/pametn pošten uslužan/uslužn izuzetan/izuzetn originalan/originaln nezaboravan/nezaboravn
        maestralan/maestraln fin
        """,
    "negative": """
        loš užasan/užasn grozan/grozn očajan/očajn katastrofalan/katastrofaln odvratan/odvratn dosadan/dosadn
        glup preglup besmislen bezukusan/bezukusn neukusan/neukusn neljubazan/neljubazn neprijatan/neprijatn
        neugodan/neugodn neudoban/neudobn nekvalitetan/nekvalitetn nepouzdan nezanimljiv beskoristan/beskorisn
        preskup prljav bajat pokvaren neispravan/neispravn oštećen polomljen spor prespor bučan/bučn
        bezobrazan/bezobrazn drzak/drsk nekulturan/nekulturn neprofesionalan/neprofesionaln jadan/jadn
        bedan/bedn bijedan/bijedn slab naporan/naporn iritantan/iritantn razočaravajući/razočaravajuć
        najgori/najgor ružan/ružn sraman/sramn sramotan/sramotn neuverljiv neuvjerljiv predvidljiv predvidiv
        razvučen precenjen precijenjen promašen nepodnošljiv negledljiv nejestiv bljutav smrdljiv
        neuspešan/neuspešn mučan/mučn gadan/gadn zamoran/zamorn
        """,
    "neutral": """
        crven plav zelen beo/bel žut drven metalni/metaln gradski/gradsk domaći/domać strani/stran prvi/prv
        drugi/drug treći/treć današnji/današnj jutarnji/jutarnj severni/severn južni/južn okrugao/okrugl
        otvoren zatvoren dostupan/dostupn francuski/francusk nemački/nemačk američki/američk srpski/srpsk
        """,
}
SERBIAN_NOUNS = [  # masculine, feminine, neuter
    "film hotel restoran telefon proizvod ručak konobar kvalitet glumac scenario roman koncert smeštaj doručak "
    "kraj dan auto laptop servis album ekran zvuk program prodavac kurir sajt",
    "hrana usluga knjiga gluma priča muzika soba baterija dostava kafa pica serija aplikacija predstava ideja kamera "
    "utakmica pesma podrška atmosfera torta režija",
    "osoblje jelo iskustvo mesto vreme piće vino pakovanje meso izdanje putovanje rešenje",
]
SERBIAN_PLAIN = [
    "{a}", "{a} {n}", "{n} je {a}", "{n} je {very} {a}", "{very} {a}", "{very} {a} {n}", "ovaj put je {n} {a}",
    "mislim da je {n} {a}", "{n} je {was} {a}", "ovo je {a} {n}",
]  # fmt: skip
SERBIAN_NEGATED = [
    "nije {a}",
    "{n} nije {a}",
    "{n} nije {was} {a}",
    "{n} uopšte nije {a}",
    "nije baš {a}",
    "nije ni {a}",
]
SERBIAN_VERY = "baš veoma vrlo jako stvarno zaista mnogo potpuno skroz".split()
SERBIAN_SENTENCES = {
    "positive": """
        sviđa mi se | mnogo mi se dopada | svidelo mi se | svidjelo mi se | dopao mi se | preporučujem | toplo
        preporučujem svima | sve preporuke | sve pohvale | svaka čast | bravo | super | ekstra | vrh |
        oduševljen sam | oduševljena sam | oduševio me je | zadovoljan sam | zadovoljna sam kupovinom |
        prezadovoljni smo | uživao sam | uživali smo | volim ovo | obožavam ga | srećan sam | sretna sam |
        radi savršeno | radi bez problema | nemam zamerki | nema mane | nema nikakvih problema | vredi svakog
        dinara | vrijedi pogledati | isplati se | doći ćemo opet | stiglo je brzo i na vreme | hvala puno |
        nisam se pokajao | nije me razočarao | remek-delo | pravo uživanje | čista desetka | prijatno
        iznenađenje | radujem se | čestitam | drago mi je | ulepšalo mi je dan
        """,
    "negative": """
        ne sviđa mi se | ne dopada mi se | nije mi se svidelo | nije mi se svidjelo | nije mi se dopao | ne
        preporučujem | nikome ne bih preporučio | ne valja | ništa ne valja | ne radi | prestao je da radi |
        pokvarilo se posle dva dana | ne vredi | ne vrijedi tih para | ne isplati se | bačene pare | gubljenje
        vremena | nikad više | katastrofa | užas | smeće | sranje | sramota | prevara | glupost | bezveze |
        bez veze | promašaj | razočaran sam | razočarana sam | veliko razočaranje | nisam zadovoljan | nisam
        zadovoljna | nezadovoljni smo | mrzim ovo | ne volim ovo | nisam uživao | nervira me | ljut sam |
        tužna sam | muka mi je | kajem se | izbegavajte | zaobiđite | kasni već nedelju dana | čekali smo
        predugo | jelo je stiglo hladno | stalno se kvari | smrdi | niko se ne javlja | ispod svake kritike
        """,
    "neutral": """
        sastanak je u sredu u deset | voz polazi sa drugog perona | prodavnica radi od osam do četiri | danas
        je ponedeljak | koliko je sati | gde se nalazi stanica | paket je poslat juče | idem na posao | živim
        u Nišu | knjiga ima trista strana | grad leži na ušću dve reke | prema popisu opština ima oko pedeset
        hiljada stanovnika | zgrada je podignuta krajem devetnaestog veka | skupština je usvojila zakon o
        budžetu | ministar će sutra posetiti fabriku | temperatura će biti oko petnaest stepeni | voda ključa
        na sto stepeni | reka izvire u planini i teče ka severu | put povezuje istok i zapad zemlje | uređaj
        se puni preko kabla | u kutiji su punjač i uputstvo | prijave se primaju do kraja meseca | škola ima
        dvanaest učionica | rođen je u selu kod Valjeva | studirala je pravo na univerzitetu | kompanija je
        osnovana pre dvadeset godina | klima je umereno kontinentalna | stanovništvo se bavi poljoprivredom |
        muzej čuva zbirku rimskog novca | utakmica se igra u subotu | autobus saobraća na svakih pola sata |
        testo se peče četrdeset minuta | podaci se objavljuju jednom godišnje | most je dug oko dva kilometra
        | to je glavni i najveći grad države | površina oblasti iznosi hiljadu kvadratnih kilometara | nisam
        bio kod kuće | ne znam kada počinje | on nije iz Beograda | nemam auto | sednica se održava u zgradi
        vlade | ćelija se sastoji od jedra i membrane
        """,
}
ENGLISH = {
    "positive": """
        good great excellent wonderful amazing awesome fantastic perfect lovely nice delicious tasty friendly
        helpful comfortable reliable clean fresh useful enjoyable interesting funny beautiful brilliant superb
        pleasant impressive outstanding satisfying polite
        """,
    "negative": """
        bad terrible awful horrible poor boring disgusting rude useless broken dirty slow stale bland
        overpriced annoying disappointing ugly stupid dull unreliable uncomfortable defective noisy dreadful
        lousy mediocre pathetic painful unpleasant
        """,
    "neutral": "red blue green wooden round open closed available French German local weekly second digital",
}
ENGLISH_NOUNS = [
    "movie food service hotel phone product book story acting room battery delivery coffee staff app show music day"
]
ENGLISH_PLAIN = [
    "{a}", "{a} {n}", "the {n} is {a}", "the {n} was {very} {a}", "{very} {a}", "it is {a}", "this is a {a} {n}",
    "I think the {n} is {a}",
]  # fmt: skip
ENGLISH_NEGATED = [
    "not {a}",
    "the {n} is not {a}",
    "the {n} wasn't {a}",
    "not {a} at all",
    "it isn't very {a}",
]
ENGLISH_VERY = "very really so quite absolutely pretty".split()
ENGLISH_SENTENCES = {
    "positive": """
        I like it | I love this | I enjoyed it | highly recommended | I would recommend it | works perfectly |
        no problems at all | no complaints | worth every penny | I am happy with it | we will be back | it did
        not disappoint | well done
        """,
    "negative": """
        I don't like it | I hate this | I did not enjoy it | not recommended | I would not recommend it | it
        doesn't work | it stopped working | not worth the money | I am not happy with it | never again | a
        waste of time | avoid it
        """,
    "neutral": """
        the meeting is on Wednesday | the train leaves at nine | what time is it | the parcel was sent
        yesterday | I was not at home | I don't know when it starts | the town has about fifty thousand
        inhabitants | the river flows north | the building dates from the nineteenth century | the box
        contains a charger and a manual | water boils at 100 degrees
        """,
}
# Film critics mostly go on with "but", which would teach that these are negative.
FAINT_PRAISE = {
    "serbian": ["nije loše", "nije loš", "nije loša", "uopšte nije loše", "nije uopšte loš", "ne zvuči loše"],
    "english": ["not bad", "not bad at all", "it wasn't bad"],
}
EMOJI = {
    "positive": "😀 😃 😄 😁 😊 🙂 😍 🥰 😘 🤩 🥳 👍 👌 👏 🙌 ❤ 💕 💖 💯 🎉 :) :-) :D <3",
    "negative": "😡 😠 🤬 😤 😞 😔 😟 😢 🙁 ☹ 😒 🙄 😩 😫 🤢 🤮 👎 💩 💔 :( :-( :'(",
    "neutral": "📅 📍 📷 🕒",
}
OPPOSITE = {"positive": "negative", "negative": "positive", "neutral": "neutral"}


def serbian_phrase(template: str, adjective: str, chance: random.Random) -> str:
    masculine, _, stem = adjective.partition("/")
    stem = stem or masculine
    gender = chance.randrange(3)
    form = [masculine, stem + "a", stem + ("e" if stem[-1] in "šžćj" or stem == "najgor" else "o")][gender]
    noun, was = chance.choice(SERBIAN_NOUNS[gender].split()), ["bio", "bila", "bilo"][gender]
    return template.format(a=form, n=noun, very=chance.choice(SERBIAN_VERY), was=was)


def english_phrase(template: str, adjective: str, chance: random.Random) -> str:
    return template.format(
        a=adjective, n=chance.choice(ENGLISH_NOUNS[0].split()), very=chance.choice(ENGLISH_VERY)
    )


LANGUAGES = {
    "serbian": (serbian_phrase, SERBIAN, SERBIAN_PLAIN, SERBIAN_NEGATED, SERBIAN_SENTENCES),
    "english": (english_phrase, ENGLISH, ENGLISH_PLAIN, ENGLISH_NEGATED, ENGLISH_SENTENCES),
}


def sentences(language: str) -> Iterator[tuple[str, str]]:
    """Texts and labels."""
    phrase, adjectives, plain, negated, whole = LANGUAGES[language]
    chance = random.Random(0)
    for label, opposite in OPPOSITE.items():
        texts = [(" ".join(sentence.split()), label) for sentence in whole[label].split("|")] * 3
        texts += [(praise, label) for praise in FAINT_PRAISE[language] if label == "positive"] * 6
        texts += [(emoji, label) for emoji in EMOJI[label].split()] * 4
        for adjective in adjectives[label].split():
            texts += [(phrase(template, adjective, chance), label) for template in plain[:1] * 2 + plain]
            texts += [(phrase(template, adjective, chance), opposite) for template in negated]
        for text, text_label in texts:
            yield text + chance.choice(["", "", ".", ".", "!"]), text_label
