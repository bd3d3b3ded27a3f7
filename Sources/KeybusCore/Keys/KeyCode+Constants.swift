// Written by scripts/key-constants. Don't edit it.

extension KeyCode {
    /// `KEY_ESC`.
    @inlinable public static var escape: KeyCode { KeyCode(rawValue: 1) }
    /// `KEY_1`.
    @inlinable public static var digit1: KeyCode { KeyCode(rawValue: 2) }
    /// `KEY_2`.
    @inlinable public static var digit2: KeyCode { KeyCode(rawValue: 3) }
    /// `KEY_3`.
    @inlinable public static var digit3: KeyCode { KeyCode(rawValue: 4) }
    /// `KEY_4`.
    @inlinable public static var digit4: KeyCode { KeyCode(rawValue: 5) }
    /// `KEY_5`.
    @inlinable public static var digit5: KeyCode { KeyCode(rawValue: 6) }
    /// `KEY_6`.
    @inlinable public static var digit6: KeyCode { KeyCode(rawValue: 7) }
    /// `KEY_7`.
    @inlinable public static var digit7: KeyCode { KeyCode(rawValue: 8) }
    /// `KEY_8`.
    @inlinable public static var digit8: KeyCode { KeyCode(rawValue: 9) }
    /// `KEY_9`.
    @inlinable public static var digit9: KeyCode { KeyCode(rawValue: 10) }
    /// `KEY_0`.
    @inlinable public static var digit0: KeyCode { KeyCode(rawValue: 11) }
    /// `KEY_MINUS`.
    @inlinable public static var minus: KeyCode { KeyCode(rawValue: 12) }
    /// `KEY_EQUAL`.
    @inlinable public static var equal: KeyCode { KeyCode(rawValue: 13) }
    /// `KEY_BACKSPACE`.
    @inlinable public static var backspace: KeyCode { KeyCode(rawValue: 14) }
    /// `KEY_TAB`.
    @inlinable public static var tab: KeyCode { KeyCode(rawValue: 15) }
    /// `KEY_Q`.
    @inlinable public static var q: KeyCode { KeyCode(rawValue: 16) }
    /// `KEY_W`.
    @inlinable public static var w: KeyCode { KeyCode(rawValue: 17) }
    /// `KEY_E`.
    @inlinable public static var e: KeyCode { KeyCode(rawValue: 18) }
    /// `KEY_R`.
    @inlinable public static var r: KeyCode { KeyCode(rawValue: 19) }
    /// `KEY_T`.
    @inlinable public static var t: KeyCode { KeyCode(rawValue: 20) }
    /// `KEY_Y`.
    @inlinable public static var y: KeyCode { KeyCode(rawValue: 21) }
    /// `KEY_U`.
    @inlinable public static var u: KeyCode { KeyCode(rawValue: 22) }
    /// `KEY_I`.
    @inlinable public static var i: KeyCode { KeyCode(rawValue: 23) }
    /// `KEY_O`.
    @inlinable public static var o: KeyCode { KeyCode(rawValue: 24) }
    /// `KEY_P`.
    @inlinable public static var p: KeyCode { KeyCode(rawValue: 25) }
    /// `KEY_LEFTBRACE`.
    @inlinable public static var leftBrace: KeyCode { KeyCode(rawValue: 26) }
    /// `KEY_RIGHTBRACE`.
    @inlinable public static var rightBrace: KeyCode { KeyCode(rawValue: 27) }
    /// `KEY_ENTER`.
    @inlinable public static var enter: KeyCode { KeyCode(rawValue: 28) }
    /// `KEY_LEFTCTRL`.
    @inlinable public static var leftControl: KeyCode { KeyCode(rawValue: 29) }
    /// `KEY_A`.
    @inlinable public static var a: KeyCode { KeyCode(rawValue: 30) }
    /// `KEY_S`.
    @inlinable public static var s: KeyCode { KeyCode(rawValue: 31) }
    /// `KEY_D`.
    @inlinable public static var d: KeyCode { KeyCode(rawValue: 32) }
    /// `KEY_F`.
    @inlinable public static var f: KeyCode { KeyCode(rawValue: 33) }
    /// `KEY_G`.
    @inlinable public static var g: KeyCode { KeyCode(rawValue: 34) }
    /// `KEY_H`.
    @inlinable public static var h: KeyCode { KeyCode(rawValue: 35) }
    /// `KEY_J`.
    @inlinable public static var j: KeyCode { KeyCode(rawValue: 36) }
    /// `KEY_K`.
    @inlinable public static var k: KeyCode { KeyCode(rawValue: 37) }
    /// `KEY_L`.
    @inlinable public static var l: KeyCode { KeyCode(rawValue: 38) }
    /// `KEY_SEMICOLON`.
    @inlinable public static var semicolon: KeyCode { KeyCode(rawValue: 39) }
    /// `KEY_APOSTROPHE`.
    @inlinable public static var apostrophe: KeyCode { KeyCode(rawValue: 40) }
    /// `KEY_GRAVE`.
    @inlinable public static var grave: KeyCode { KeyCode(rawValue: 41) }
    /// `KEY_LEFTSHIFT`.
    @inlinable public static var leftShift: KeyCode { KeyCode(rawValue: 42) }
    /// `KEY_BACKSLASH`.
    @inlinable public static var backslash: KeyCode { KeyCode(rawValue: 43) }
    /// `KEY_Z`.
    @inlinable public static var z: KeyCode { KeyCode(rawValue: 44) }
    /// `KEY_X`.
    @inlinable public static var x: KeyCode { KeyCode(rawValue: 45) }
    /// `KEY_C`.
    @inlinable public static var c: KeyCode { KeyCode(rawValue: 46) }
    /// `KEY_V`.
    @inlinable public static var v: KeyCode { KeyCode(rawValue: 47) }
    /// `KEY_B`.
    @inlinable public static var b: KeyCode { KeyCode(rawValue: 48) }
    /// `KEY_N`.
    @inlinable public static var n: KeyCode { KeyCode(rawValue: 49) }
    /// `KEY_M`.
    @inlinable public static var m: KeyCode { KeyCode(rawValue: 50) }
    /// `KEY_COMMA`.
    @inlinable public static var comma: KeyCode { KeyCode(rawValue: 51) }
    /// `KEY_DOT`.
    @inlinable public static var dot: KeyCode { KeyCode(rawValue: 52) }
    /// `KEY_SLASH`.
    @inlinable public static var slash: KeyCode { KeyCode(rawValue: 53) }
    /// `KEY_RIGHTSHIFT`.
    @inlinable public static var rightShift: KeyCode { KeyCode(rawValue: 54) }
    /// `KEY_KPASTERISK`.
    @inlinable public static var keypadAsterisk: KeyCode { KeyCode(rawValue: 55) }
    /// `KEY_LEFTALT`.
    @inlinable public static var leftAlt: KeyCode { KeyCode(rawValue: 56) }
    /// `KEY_SPACE`.
    @inlinable public static var space: KeyCode { KeyCode(rawValue: 57) }
    /// `KEY_CAPSLOCK`.
    @inlinable public static var capsLock: KeyCode { KeyCode(rawValue: 58) }
    /// `KEY_F1`.
    @inlinable public static var f1: KeyCode { KeyCode(rawValue: 59) }
    /// `KEY_F2`.
    @inlinable public static var f2: KeyCode { KeyCode(rawValue: 60) }
    /// `KEY_F3`.
    @inlinable public static var f3: KeyCode { KeyCode(rawValue: 61) }
    /// `KEY_F4`.
    @inlinable public static var f4: KeyCode { KeyCode(rawValue: 62) }
    /// `KEY_F5`.
    @inlinable public static var f5: KeyCode { KeyCode(rawValue: 63) }
    /// `KEY_F6`.
    @inlinable public static var f6: KeyCode { KeyCode(rawValue: 64) }
    /// `KEY_F7`.
    @inlinable public static var f7: KeyCode { KeyCode(rawValue: 65) }
    /// `KEY_F8`.
    @inlinable public static var f8: KeyCode { KeyCode(rawValue: 66) }
    /// `KEY_F9`.
    @inlinable public static var f9: KeyCode { KeyCode(rawValue: 67) }
    /// `KEY_F10`.
    @inlinable public static var f10: KeyCode { KeyCode(rawValue: 68) }
    /// `KEY_NUMLOCK`.
    @inlinable public static var numLock: KeyCode { KeyCode(rawValue: 69) }
    /// `KEY_SCROLLLOCK`.
    @inlinable public static var scrollLock: KeyCode { KeyCode(rawValue: 70) }
    /// `KEY_KP7`.
    @inlinable public static var keypad7: KeyCode { KeyCode(rawValue: 71) }
    /// `KEY_KP8`.
    @inlinable public static var keypad8: KeyCode { KeyCode(rawValue: 72) }
    /// `KEY_KP9`.
    @inlinable public static var keypad9: KeyCode { KeyCode(rawValue: 73) }
    /// `KEY_KPMINUS`.
    @inlinable public static var keypadMinus: KeyCode { KeyCode(rawValue: 74) }
    /// `KEY_KP4`.
    @inlinable public static var keypad4: KeyCode { KeyCode(rawValue: 75) }
    /// `KEY_KP5`.
    @inlinable public static var keypad5: KeyCode { KeyCode(rawValue: 76) }
    /// `KEY_KP6`.
    @inlinable public static var keypad6: KeyCode { KeyCode(rawValue: 77) }
    /// `KEY_KPPLUS`.
    @inlinable public static var keypadPlus: KeyCode { KeyCode(rawValue: 78) }
    /// `KEY_KP1`.
    @inlinable public static var keypad1: KeyCode { KeyCode(rawValue: 79) }
    /// `KEY_KP2`.
    @inlinable public static var keypad2: KeyCode { KeyCode(rawValue: 80) }
    /// `KEY_KP3`.
    @inlinable public static var keypad3: KeyCode { KeyCode(rawValue: 81) }
    /// `KEY_KP0`.
    @inlinable public static var keypad0: KeyCode { KeyCode(rawValue: 82) }
    /// `KEY_KPDOT`.
    @inlinable public static var keypadDot: KeyCode { KeyCode(rawValue: 83) }
    /// `KEY_ZENKAKUHANKAKU`.
    @inlinable public static var zenkakuHankaku: KeyCode { KeyCode(rawValue: 85) }
    /// `KEY_102ND`.
    @inlinable public static var key102nd: KeyCode { KeyCode(rawValue: 86) }
    /// `KEY_F11`.
    @inlinable public static var f11: KeyCode { KeyCode(rawValue: 87) }
    /// `KEY_F12`.
    @inlinable public static var f12: KeyCode { KeyCode(rawValue: 88) }
    /// `KEY_RO`.
    @inlinable public static var ro: KeyCode { KeyCode(rawValue: 89) }
    /// `KEY_KATAKANA`.
    @inlinable public static var katakana: KeyCode { KeyCode(rawValue: 90) }
    /// `KEY_HIRAGANA`.
    @inlinable public static var hiragana: KeyCode { KeyCode(rawValue: 91) }
    /// `KEY_HENKAN`.
    @inlinable public static var henkan: KeyCode { KeyCode(rawValue: 92) }
    /// `KEY_KATAKANAHIRAGANA`.
    @inlinable public static var katakanaHiragana: KeyCode { KeyCode(rawValue: 93) }
    /// `KEY_MUHENKAN`.
    @inlinable public static var muhenkan: KeyCode { KeyCode(rawValue: 94) }
    /// `KEY_KPJPCOMMA`.
    @inlinable public static var keypadJpComma: KeyCode { KeyCode(rawValue: 95) }
    /// `KEY_KPENTER`.
    @inlinable public static var keypadEnter: KeyCode { KeyCode(rawValue: 96) }
    /// `KEY_RIGHTCTRL`.
    @inlinable public static var rightControl: KeyCode { KeyCode(rawValue: 97) }
    /// `KEY_KPSLASH`.
    @inlinable public static var keypadSlash: KeyCode { KeyCode(rawValue: 98) }
    /// `KEY_SYSRQ`.
    @inlinable public static var sysrq: KeyCode { KeyCode(rawValue: 99) }
    /// `KEY_RIGHTALT`.
    @inlinable public static var rightAlt: KeyCode { KeyCode(rawValue: 100) }
    /// `KEY_LINEFEED`.
    @inlinable public static var linefeed: KeyCode { KeyCode(rawValue: 101) }
    /// `KEY_HOME`.
    @inlinable public static var home: KeyCode { KeyCode(rawValue: 102) }
    /// `KEY_UP`.
    @inlinable public static var up: KeyCode { KeyCode(rawValue: 103) }
    /// `KEY_PAGEUP`.
    @inlinable public static var pageUp: KeyCode { KeyCode(rawValue: 104) }
    /// `KEY_LEFT`.
    @inlinable public static var left: KeyCode { KeyCode(rawValue: 105) }
    /// `KEY_RIGHT`.
    @inlinable public static var right: KeyCode { KeyCode(rawValue: 106) }
    /// `KEY_END`.
    @inlinable public static var end: KeyCode { KeyCode(rawValue: 107) }
    /// `KEY_DOWN`.
    @inlinable public static var down: KeyCode { KeyCode(rawValue: 108) }
    /// `KEY_PAGEDOWN`.
    @inlinable public static var pageDown: KeyCode { KeyCode(rawValue: 109) }
    /// `KEY_INSERT`.
    @inlinable public static var insert: KeyCode { KeyCode(rawValue: 110) }
    /// `KEY_DELETE`.
    @inlinable public static var delete: KeyCode { KeyCode(rawValue: 111) }
    /// `KEY_MACRO`.
    @inlinable public static var macro: KeyCode { KeyCode(rawValue: 112) }
    /// `KEY_MUTE`.
    @inlinable public static var mute: KeyCode { KeyCode(rawValue: 113) }
    /// `KEY_VOLUMEDOWN`.
    @inlinable public static var volumeDown: KeyCode { KeyCode(rawValue: 114) }
    /// `KEY_VOLUMEUP`.
    @inlinable public static var volumeUp: KeyCode { KeyCode(rawValue: 115) }
    /// `KEY_POWER`.
    @inlinable public static var power: KeyCode { KeyCode(rawValue: 116) }
    /// `KEY_KPEQUAL`.
    @inlinable public static var keypadEqual: KeyCode { KeyCode(rawValue: 117) }
    /// `KEY_KPPLUSMINUS`.
    @inlinable public static var keypadPlusMinus: KeyCode { KeyCode(rawValue: 118) }
    /// `KEY_PAUSE`.
    @inlinable public static var pause: KeyCode { KeyCode(rawValue: 119) }
    /// `KEY_SCALE`.
    @inlinable public static var scale: KeyCode { KeyCode(rawValue: 120) }
    /// `KEY_KPCOMMA`.
    @inlinable public static var keypadComma: KeyCode { KeyCode(rawValue: 121) }
    /// `KEY_HANGEUL`.
    @inlinable public static var hangeul: KeyCode { KeyCode(rawValue: 122) }
    /// `KEY_HANJA`.
    @inlinable public static var hanja: KeyCode { KeyCode(rawValue: 123) }
    /// `KEY_YEN`.
    @inlinable public static var yen: KeyCode { KeyCode(rawValue: 124) }
    /// `KEY_LEFTMETA`.
    @inlinable public static var leftMeta: KeyCode { KeyCode(rawValue: 125) }
    /// `KEY_RIGHTMETA`.
    @inlinable public static var rightMeta: KeyCode { KeyCode(rawValue: 126) }
    /// `KEY_COMPOSE`.
    @inlinable public static var compose: KeyCode { KeyCode(rawValue: 127) }
    /// `KEY_STOP`.
    @inlinable public static var stop: KeyCode { KeyCode(rawValue: 128) }
    /// `KEY_AGAIN`.
    @inlinable public static var again: KeyCode { KeyCode(rawValue: 129) }
    /// `KEY_PROPS`.
    @inlinable public static var props: KeyCode { KeyCode(rawValue: 130) }
    /// `KEY_UNDO`.
    @inlinable public static var undo: KeyCode { KeyCode(rawValue: 131) }
    /// `KEY_FRONT`.
    @inlinable public static var front: KeyCode { KeyCode(rawValue: 132) }
    /// `KEY_COPY`.
    @inlinable public static var copy: KeyCode { KeyCode(rawValue: 133) }
    /// `KEY_OPEN`.
    @inlinable public static var open: KeyCode { KeyCode(rawValue: 134) }
    /// `KEY_PASTE`.
    @inlinable public static var paste: KeyCode { KeyCode(rawValue: 135) }
    /// `KEY_FIND`.
    @inlinable public static var find: KeyCode { KeyCode(rawValue: 136) }
    /// `KEY_CUT`.
    @inlinable public static var cut: KeyCode { KeyCode(rawValue: 137) }
    /// `KEY_HELP`.
    @inlinable public static var help: KeyCode { KeyCode(rawValue: 138) }
    /// `KEY_MENU`.
    @inlinable public static var menu: KeyCode { KeyCode(rawValue: 139) }
    /// `KEY_CALC`.
    @inlinable public static var calc: KeyCode { KeyCode(rawValue: 140) }
    /// `KEY_SETUP`.
    @inlinable public static var setup: KeyCode { KeyCode(rawValue: 141) }
    /// `KEY_SLEEP`.
    @inlinable public static var sleep: KeyCode { KeyCode(rawValue: 142) }
    /// `KEY_WAKEUP`.
    @inlinable public static var wakeUp: KeyCode { KeyCode(rawValue: 143) }
    /// `KEY_FILE`.
    @inlinable public static var file: KeyCode { KeyCode(rawValue: 144) }
    /// `KEY_SENDFILE`.
    @inlinable public static var sendFile: KeyCode { KeyCode(rawValue: 145) }
    /// `KEY_DELETEFILE`.
    @inlinable public static var deleteFile: KeyCode { KeyCode(rawValue: 146) }
    /// `KEY_XFER`.
    @inlinable public static var xfer: KeyCode { KeyCode(rawValue: 147) }
    /// `KEY_PROG1`.
    @inlinable public static var prog1: KeyCode { KeyCode(rawValue: 148) }
    /// `KEY_PROG2`.
    @inlinable public static var prog2: KeyCode { KeyCode(rawValue: 149) }
    /// `KEY_WWW`.
    @inlinable public static var www: KeyCode { KeyCode(rawValue: 150) }
    /// `KEY_MSDOS`.
    @inlinable public static var msdos: KeyCode { KeyCode(rawValue: 151) }
    /// `KEY_COFFEE`.
    @inlinable public static var coffee: KeyCode { KeyCode(rawValue: 152) }
    /// `KEY_ROTATE_DISPLAY`.
    @inlinable public static var rotateDisplay: KeyCode { KeyCode(rawValue: 153) }
    /// `KEY_CYCLEWINDOWS`.
    @inlinable public static var cycleWindows: KeyCode { KeyCode(rawValue: 154) }
    /// `KEY_MAIL`.
    @inlinable public static var mail: KeyCode { KeyCode(rawValue: 155) }
    /// `KEY_BOOKMARKS`.
    @inlinable public static var bookmarks: KeyCode { KeyCode(rawValue: 156) }
    /// `KEY_COMPUTER`.
    @inlinable public static var computer: KeyCode { KeyCode(rawValue: 157) }
    /// `KEY_BACK`.
    @inlinable public static var back: KeyCode { KeyCode(rawValue: 158) }
    /// `KEY_FORWARD`.
    @inlinable public static var forward: KeyCode { KeyCode(rawValue: 159) }
    /// `KEY_CLOSECD`.
    @inlinable public static var closeCd: KeyCode { KeyCode(rawValue: 160) }
    /// `KEY_EJECTCD`.
    @inlinable public static var ejectCd: KeyCode { KeyCode(rawValue: 161) }
    /// `KEY_EJECTCLOSECD`.
    @inlinable public static var ejectCloseCd: KeyCode { KeyCode(rawValue: 162) }
    /// `KEY_NEXTSONG`.
    @inlinable public static var nextSong: KeyCode { KeyCode(rawValue: 163) }
    /// `KEY_PLAYPAUSE`.
    @inlinable public static var playPause: KeyCode { KeyCode(rawValue: 164) }
    /// `KEY_PREVIOUSSONG`.
    @inlinable public static var previousSong: KeyCode { KeyCode(rawValue: 165) }
    /// `KEY_STOPCD`.
    @inlinable public static var stopCd: KeyCode { KeyCode(rawValue: 166) }
    /// `KEY_RECORD`.
    @inlinable public static var record: KeyCode { KeyCode(rawValue: 167) }
    /// `KEY_REWIND`.
    @inlinable public static var rewind: KeyCode { KeyCode(rawValue: 168) }
    /// `KEY_PHONE`.
    @inlinable public static var phone: KeyCode { KeyCode(rawValue: 169) }
    /// `KEY_ISO`.
    @inlinable public static var iso: KeyCode { KeyCode(rawValue: 170) }
    /// `KEY_CONFIG`.
    @inlinable public static var config: KeyCode { KeyCode(rawValue: 171) }
    /// `KEY_HOMEPAGE`.
    @inlinable public static var homepage: KeyCode { KeyCode(rawValue: 172) }
    /// `KEY_REFRESH`.
    @inlinable public static var refresh: KeyCode { KeyCode(rawValue: 173) }
    /// `KEY_EXIT`.
    @inlinable public static var exit: KeyCode { KeyCode(rawValue: 174) }
    /// `KEY_MOVE`.
    @inlinable public static var move: KeyCode { KeyCode(rawValue: 175) }
    /// `KEY_EDIT`.
    @inlinable public static var edit: KeyCode { KeyCode(rawValue: 176) }
    /// `KEY_SCROLLUP`.
    @inlinable public static var scrollUp: KeyCode { KeyCode(rawValue: 177) }
    /// `KEY_SCROLLDOWN`.
    @inlinable public static var scrollDown: KeyCode { KeyCode(rawValue: 178) }
    /// `KEY_KPLEFTPAREN`.
    @inlinable public static var keypadLeftParen: KeyCode { KeyCode(rawValue: 179) }
    /// `KEY_KPRIGHTPAREN`.
    @inlinable public static var keypadRightParen: KeyCode { KeyCode(rawValue: 180) }
    /// `KEY_NEW`.
    @inlinable public static var new: KeyCode { KeyCode(rawValue: 181) }
    /// `KEY_REDO`.
    @inlinable public static var redo: KeyCode { KeyCode(rawValue: 182) }
    /// `KEY_F13`.
    @inlinable public static var f13: KeyCode { KeyCode(rawValue: 183) }
    /// `KEY_F14`.
    @inlinable public static var f14: KeyCode { KeyCode(rawValue: 184) }
    /// `KEY_F15`.
    @inlinable public static var f15: KeyCode { KeyCode(rawValue: 185) }
    /// `KEY_F16`.
    @inlinable public static var f16: KeyCode { KeyCode(rawValue: 186) }
    /// `KEY_F17`.
    @inlinable public static var f17: KeyCode { KeyCode(rawValue: 187) }
    /// `KEY_F18`.
    @inlinable public static var f18: KeyCode { KeyCode(rawValue: 188) }
    /// `KEY_F19`.
    @inlinable public static var f19: KeyCode { KeyCode(rawValue: 189) }
    /// `KEY_F20`.
    @inlinable public static var f20: KeyCode { KeyCode(rawValue: 190) }
    /// `KEY_F21`.
    @inlinable public static var f21: KeyCode { KeyCode(rawValue: 191) }
    /// `KEY_F22`.
    @inlinable public static var f22: KeyCode { KeyCode(rawValue: 192) }
    /// `KEY_F23`.
    @inlinable public static var f23: KeyCode { KeyCode(rawValue: 193) }
    /// `KEY_F24`.
    @inlinable public static var f24: KeyCode { KeyCode(rawValue: 194) }
    /// `KEY_PLAYCD`.
    @inlinable public static var playCd: KeyCode { KeyCode(rawValue: 200) }
    /// `KEY_PAUSECD`.
    @inlinable public static var pauseCd: KeyCode { KeyCode(rawValue: 201) }
    /// `KEY_PROG3`.
    @inlinable public static var prog3: KeyCode { KeyCode(rawValue: 202) }
    /// `KEY_PROG4`.
    @inlinable public static var prog4: KeyCode { KeyCode(rawValue: 203) }
    /// `KEY_ALL_APPLICATIONS`.
    @inlinable public static var allApplications: KeyCode { KeyCode(rawValue: 204) }
    /// `KEY_SUSPEND`.
    @inlinable public static var suspend: KeyCode { KeyCode(rawValue: 205) }
    /// `KEY_CLOSE`.
    @inlinable public static var close: KeyCode { KeyCode(rawValue: 206) }
    /// `KEY_PLAY`.
    @inlinable public static var play: KeyCode { KeyCode(rawValue: 207) }
    /// `KEY_FASTFORWARD`.
    @inlinable public static var fastForward: KeyCode { KeyCode(rawValue: 208) }
    /// `KEY_BASSBOOST`.
    @inlinable public static var bassBoost: KeyCode { KeyCode(rawValue: 209) }
    /// `KEY_PRINT`.
    @inlinable public static var print: KeyCode { KeyCode(rawValue: 210) }
    /// `KEY_HP`.
    @inlinable public static var hp: KeyCode { KeyCode(rawValue: 211) }
    /// `KEY_CAMERA`.
    @inlinable public static var camera: KeyCode { KeyCode(rawValue: 212) }
    /// `KEY_SOUND`.
    @inlinable public static var sound: KeyCode { KeyCode(rawValue: 213) }
    /// `KEY_QUESTION`.
    @inlinable public static var question: KeyCode { KeyCode(rawValue: 214) }
    /// `KEY_EMAIL`.
    @inlinable public static var email: KeyCode { KeyCode(rawValue: 215) }
    /// `KEY_CHAT`.
    @inlinable public static var chat: KeyCode { KeyCode(rawValue: 216) }
    /// `KEY_SEARCH`.
    @inlinable public static var search: KeyCode { KeyCode(rawValue: 217) }
    /// `KEY_CONNECT`.
    @inlinable public static var connect: KeyCode { KeyCode(rawValue: 218) }
    /// `KEY_FINANCE`.
    @inlinable public static var finance: KeyCode { KeyCode(rawValue: 219) }
    /// `KEY_SPORT`.
    @inlinable public static var sport: KeyCode { KeyCode(rawValue: 220) }
    /// `KEY_SHOP`.
    @inlinable public static var shop: KeyCode { KeyCode(rawValue: 221) }
    /// `KEY_ALTERASE`.
    @inlinable public static var altErase: KeyCode { KeyCode(rawValue: 222) }
    /// `KEY_CANCEL`.
    @inlinable public static var cancel: KeyCode { KeyCode(rawValue: 223) }
    /// `KEY_BRIGHTNESSDOWN`.
    @inlinable public static var brightnessDown: KeyCode { KeyCode(rawValue: 224) }
    /// `KEY_BRIGHTNESSUP`.
    @inlinable public static var brightnessUp: KeyCode { KeyCode(rawValue: 225) }
    /// `KEY_MEDIA`.
    @inlinable public static var media: KeyCode { KeyCode(rawValue: 226) }
    /// `KEY_SWITCHVIDEOMODE`.
    @inlinable public static var switchVideoMode: KeyCode { KeyCode(rawValue: 227) }
    /// `KEY_KBDILLUMTOGGLE`.
    @inlinable public static var kbdIllumToggle: KeyCode { KeyCode(rawValue: 228) }
    /// `KEY_KBDILLUMDOWN`.
    @inlinable public static var kbdIllumDown: KeyCode { KeyCode(rawValue: 229) }
    /// `KEY_KBDILLUMUP`.
    @inlinable public static var kbdIllumUp: KeyCode { KeyCode(rawValue: 230) }
    /// `KEY_SEND`.
    @inlinable public static var send: KeyCode { KeyCode(rawValue: 231) }
    /// `KEY_REPLY`.
    @inlinable public static var reply: KeyCode { KeyCode(rawValue: 232) }
    /// `KEY_FORWARDMAIL`.
    @inlinable public static var forwardMail: KeyCode { KeyCode(rawValue: 233) }
    /// `KEY_SAVE`.
    @inlinable public static var save: KeyCode { KeyCode(rawValue: 234) }
    /// `KEY_DOCUMENTS`.
    @inlinable public static var documents: KeyCode { KeyCode(rawValue: 235) }
    /// `KEY_BATTERY`.
    @inlinable public static var battery: KeyCode { KeyCode(rawValue: 236) }
    /// `KEY_BLUETOOTH`.
    @inlinable public static var bluetooth: KeyCode { KeyCode(rawValue: 237) }
    /// `KEY_WLAN`.
    @inlinable public static var wlan: KeyCode { KeyCode(rawValue: 238) }
    /// `KEY_UWB`.
    @inlinable public static var uwb: KeyCode { KeyCode(rawValue: 239) }
    /// `KEY_UNKNOWN`.
    @inlinable public static var unknown: KeyCode { KeyCode(rawValue: 240) }
    /// `KEY_VIDEO_NEXT`.
    @inlinable public static var videoNext: KeyCode { KeyCode(rawValue: 241) }
    /// `KEY_VIDEO_PREV`.
    @inlinable public static var videoPrev: KeyCode { KeyCode(rawValue: 242) }
    /// `KEY_BRIGHTNESS_CYCLE`.
    @inlinable public static var brightnessCycle: KeyCode { KeyCode(rawValue: 243) }
    /// `KEY_BRIGHTNESS_AUTO`.
    @inlinable public static var brightnessAuto: KeyCode { KeyCode(rawValue: 244) }
    /// `KEY_DISPLAY_OFF`.
    @inlinable public static var displayOff: KeyCode { KeyCode(rawValue: 245) }
    /// `KEY_WWAN`.
    @inlinable public static var wwan: KeyCode { KeyCode(rawValue: 246) }
    /// `KEY_RFKILL`.
    @inlinable public static var rfkill: KeyCode { KeyCode(rawValue: 247) }
    /// `KEY_MICMUTE`.
    @inlinable public static var micMute: KeyCode { KeyCode(rawValue: 248) }
    /// `BTN_0`.
    @inlinable public static var btn0: KeyCode { KeyCode(rawValue: 256) }
    /// `BTN_1`.
    @inlinable public static var btn1: KeyCode { KeyCode(rawValue: 257) }
    /// `BTN_2`.
    @inlinable public static var btn2: KeyCode { KeyCode(rawValue: 258) }
    /// `BTN_3`.
    @inlinable public static var btn3: KeyCode { KeyCode(rawValue: 259) }
    /// `BTN_4`.
    @inlinable public static var btn4: KeyCode { KeyCode(rawValue: 260) }
    /// `BTN_5`.
    @inlinable public static var btn5: KeyCode { KeyCode(rawValue: 261) }
    /// `BTN_6`.
    @inlinable public static var btn6: KeyCode { KeyCode(rawValue: 262) }
    /// `BTN_7`.
    @inlinable public static var btn7: KeyCode { KeyCode(rawValue: 263) }
    /// `BTN_8`.
    @inlinable public static var btn8: KeyCode { KeyCode(rawValue: 264) }
    /// `BTN_9`.
    @inlinable public static var btn9: KeyCode { KeyCode(rawValue: 265) }
    /// `BTN_LEFT`.
    @inlinable public static var btnLeft: KeyCode { KeyCode(rawValue: 272) }
    /// `BTN_RIGHT`.
    @inlinable public static var btnRight: KeyCode { KeyCode(rawValue: 273) }
    /// `BTN_MIDDLE`.
    @inlinable public static var btnMiddle: KeyCode { KeyCode(rawValue: 274) }
    /// `BTN_SIDE`.
    @inlinable public static var btnSide: KeyCode { KeyCode(rawValue: 275) }
    /// `BTN_EXTRA`.
    @inlinable public static var btnExtra: KeyCode { KeyCode(rawValue: 276) }
    /// `BTN_FORWARD`.
    @inlinable public static var btnForward: KeyCode { KeyCode(rawValue: 277) }
    /// `BTN_BACK`.
    @inlinable public static var btnBack: KeyCode { KeyCode(rawValue: 278) }
    /// `BTN_TASK`.
    @inlinable public static var btnTask: KeyCode { KeyCode(rawValue: 279) }
    /// `BTN_TRIGGER`.
    @inlinable public static var btnTrigger: KeyCode { KeyCode(rawValue: 288) }
    /// `BTN_THUMB`.
    @inlinable public static var btnThumb: KeyCode { KeyCode(rawValue: 289) }
    /// `BTN_THUMB2`.
    @inlinable public static var btnThumb2: KeyCode { KeyCode(rawValue: 290) }
    /// `BTN_TOP`.
    @inlinable public static var btnTop: KeyCode { KeyCode(rawValue: 291) }
    /// `BTN_TOP2`.
    @inlinable public static var btnTop2: KeyCode { KeyCode(rawValue: 292) }
    /// `BTN_PINKIE`.
    @inlinable public static var btnPinkie: KeyCode { KeyCode(rawValue: 293) }
    /// `BTN_BASE`.
    @inlinable public static var btnBase: KeyCode { KeyCode(rawValue: 294) }
    /// `BTN_BASE2`.
    @inlinable public static var btnBase2: KeyCode { KeyCode(rawValue: 295) }
    /// `BTN_BASE3`.
    @inlinable public static var btnBase3: KeyCode { KeyCode(rawValue: 296) }
    /// `BTN_BASE4`.
    @inlinable public static var btnBase4: KeyCode { KeyCode(rawValue: 297) }
    /// `BTN_BASE5`.
    @inlinable public static var btnBase5: KeyCode { KeyCode(rawValue: 298) }
    /// `BTN_BASE6`.
    @inlinable public static var btnBase6: KeyCode { KeyCode(rawValue: 299) }
    /// `BTN_DEAD`.
    @inlinable public static var btnDead: KeyCode { KeyCode(rawValue: 303) }
    /// `BTN_SOUTH`.
    @inlinable public static var btnSouth: KeyCode { KeyCode(rawValue: 304) }
    /// `BTN_EAST`.
    @inlinable public static var btnEast: KeyCode { KeyCode(rawValue: 305) }
    /// `BTN_C`.
    @inlinable public static var btnC: KeyCode { KeyCode(rawValue: 306) }
    /// `BTN_NORTH`.
    @inlinable public static var btnNorth: KeyCode { KeyCode(rawValue: 307) }
    /// `BTN_WEST`.
    @inlinable public static var btnWest: KeyCode { KeyCode(rawValue: 308) }
    /// `BTN_Z`.
    @inlinable public static var btnZ: KeyCode { KeyCode(rawValue: 309) }
    /// `BTN_TL`.
    @inlinable public static var btnTl: KeyCode { KeyCode(rawValue: 310) }
    /// `BTN_TR`.
    @inlinable public static var btnTr: KeyCode { KeyCode(rawValue: 311) }
    /// `BTN_TL2`.
    @inlinable public static var btnTl2: KeyCode { KeyCode(rawValue: 312) }
    /// `BTN_TR2`.
    @inlinable public static var btnTr2: KeyCode { KeyCode(rawValue: 313) }
    /// `BTN_SELECT`.
    @inlinable public static var btnSelect: KeyCode { KeyCode(rawValue: 314) }
    /// `BTN_START`.
    @inlinable public static var btnStart: KeyCode { KeyCode(rawValue: 315) }
    /// `BTN_MODE`.
    @inlinable public static var btnMode: KeyCode { KeyCode(rawValue: 316) }
    /// `BTN_THUMBL`.
    @inlinable public static var btnThumbl: KeyCode { KeyCode(rawValue: 317) }
    /// `BTN_THUMBR`.
    @inlinable public static var btnThumbr: KeyCode { KeyCode(rawValue: 318) }
    /// `BTN_GEAR_DOWN`.
    @inlinable public static var btnGearDown: KeyCode { KeyCode(rawValue: 336) }
    /// `BTN_GEAR_UP`.
    @inlinable public static var btnGearUp: KeyCode { KeyCode(rawValue: 337) }
    /// `KEY_OK`.
    @inlinable public static var ok: KeyCode { KeyCode(rawValue: 352) }
    /// `KEY_SELECT`.
    @inlinable public static var select: KeyCode { KeyCode(rawValue: 353) }
    /// `KEY_GOTO`.
    @inlinable public static var goto: KeyCode { KeyCode(rawValue: 354) }
    /// `KEY_CLEAR`.
    @inlinable public static var clear: KeyCode { KeyCode(rawValue: 355) }
    /// `KEY_POWER2`.
    @inlinable public static var power2: KeyCode { KeyCode(rawValue: 356) }
    /// `KEY_OPTION`.
    @inlinable public static var option: KeyCode { KeyCode(rawValue: 357) }
    /// `KEY_INFO`.
    @inlinable public static var info: KeyCode { KeyCode(rawValue: 358) }
    /// `KEY_TIME`.
    @inlinable public static var time: KeyCode { KeyCode(rawValue: 359) }
    /// `KEY_VENDOR`.
    @inlinable public static var vendor: KeyCode { KeyCode(rawValue: 360) }
    /// `KEY_ARCHIVE`.
    @inlinable public static var archive: KeyCode { KeyCode(rawValue: 361) }
    /// `KEY_PROGRAM`.
    @inlinable public static var program: KeyCode { KeyCode(rawValue: 362) }
    /// `KEY_CHANNEL`.
    @inlinable public static var channel: KeyCode { KeyCode(rawValue: 363) }
    /// `KEY_FAVORITES`.
    @inlinable public static var favorites: KeyCode { KeyCode(rawValue: 364) }
    /// `KEY_EPG`.
    @inlinable public static var epg: KeyCode { KeyCode(rawValue: 365) }
    /// `KEY_PVR`.
    @inlinable public static var pvr: KeyCode { KeyCode(rawValue: 366) }
    /// `KEY_MHP`.
    @inlinable public static var mhp: KeyCode { KeyCode(rawValue: 367) }
    /// `KEY_LANGUAGE`.
    @inlinable public static var language: KeyCode { KeyCode(rawValue: 368) }
    /// `KEY_TITLE`.
    @inlinable public static var title: KeyCode { KeyCode(rawValue: 369) }
    /// `KEY_SUBTITLE`.
    @inlinable public static var subtitle: KeyCode { KeyCode(rawValue: 370) }
    /// `KEY_ANGLE`.
    @inlinable public static var angle: KeyCode { KeyCode(rawValue: 371) }
    /// `KEY_FULL_SCREEN`.
    @inlinable public static var fullScreen: KeyCode { KeyCode(rawValue: 372) }
    /// `KEY_MODE`.
    @inlinable public static var mode: KeyCode { KeyCode(rawValue: 373) }
    /// `KEY_KEYBOARD`.
    @inlinable public static var keyboard: KeyCode { KeyCode(rawValue: 374) }
    /// `KEY_ASPECT_RATIO`.
    @inlinable public static var aspectRatio: KeyCode { KeyCode(rawValue: 375) }
    /// `KEY_PC`.
    @inlinable public static var pc: KeyCode { KeyCode(rawValue: 376) }
    /// `KEY_TV`.
    @inlinable public static var tv: KeyCode { KeyCode(rawValue: 377) }
    /// `KEY_TV2`.
    @inlinable public static var tv2: KeyCode { KeyCode(rawValue: 378) }
    /// `KEY_VCR`.
    @inlinable public static var vcr: KeyCode { KeyCode(rawValue: 379) }
    /// `KEY_VCR2`.
    @inlinable public static var vcr2: KeyCode { KeyCode(rawValue: 380) }
    /// `KEY_SAT`.
    @inlinable public static var sat: KeyCode { KeyCode(rawValue: 381) }
    /// `KEY_SAT2`.
    @inlinable public static var sat2: KeyCode { KeyCode(rawValue: 382) }
    /// `KEY_CD`.
    @inlinable public static var cd: KeyCode { KeyCode(rawValue: 383) }
    /// `KEY_TAPE`.
    @inlinable public static var tape: KeyCode { KeyCode(rawValue: 384) }
    /// `KEY_RADIO`.
    @inlinable public static var radio: KeyCode { KeyCode(rawValue: 385) }
    /// `KEY_TUNER`.
    @inlinable public static var tuner: KeyCode { KeyCode(rawValue: 386) }
    /// `KEY_PLAYER`.
    @inlinable public static var player: KeyCode { KeyCode(rawValue: 387) }
    /// `KEY_TEXT`.
    @inlinable public static var text: KeyCode { KeyCode(rawValue: 388) }
    /// `KEY_DVD`.
    @inlinable public static var dvd: KeyCode { KeyCode(rawValue: 389) }
    /// `KEY_AUX`.
    @inlinable public static var aux: KeyCode { KeyCode(rawValue: 390) }
    /// `KEY_MP3`.
    @inlinable public static var mp3: KeyCode { KeyCode(rawValue: 391) }
    /// `KEY_AUDIO`.
    @inlinable public static var audio: KeyCode { KeyCode(rawValue: 392) }
    /// `KEY_VIDEO`.
    @inlinable public static var video: KeyCode { KeyCode(rawValue: 393) }
    /// `KEY_DIRECTORY`.
    @inlinable public static var directory: KeyCode { KeyCode(rawValue: 394) }
    /// `KEY_LIST`.
    @inlinable public static var list: KeyCode { KeyCode(rawValue: 395) }
    /// `KEY_MEMO`.
    @inlinable public static var memo: KeyCode { KeyCode(rawValue: 396) }
    /// `KEY_CALENDAR`.
    @inlinable public static var calendar: KeyCode { KeyCode(rawValue: 397) }
    /// `KEY_RED`.
    @inlinable public static var red: KeyCode { KeyCode(rawValue: 398) }
    /// `KEY_GREEN`.
    @inlinable public static var green: KeyCode { KeyCode(rawValue: 399) }
    /// `KEY_YELLOW`.
    @inlinable public static var yellow: KeyCode { KeyCode(rawValue: 400) }
    /// `KEY_BLUE`.
    @inlinable public static var blue: KeyCode { KeyCode(rawValue: 401) }
    /// `KEY_CHANNELUP`.
    @inlinable public static var channelUp: KeyCode { KeyCode(rawValue: 402) }
    /// `KEY_CHANNELDOWN`.
    @inlinable public static var channelDown: KeyCode { KeyCode(rawValue: 403) }
    /// `KEY_FIRST`.
    @inlinable public static var first: KeyCode { KeyCode(rawValue: 404) }
    /// `KEY_LAST`.
    @inlinable public static var last: KeyCode { KeyCode(rawValue: 405) }
    /// `KEY_AB`.
    @inlinable public static var ab: KeyCode { KeyCode(rawValue: 406) }
    /// `KEY_NEXT`.
    @inlinable public static var next: KeyCode { KeyCode(rawValue: 407) }
    /// `KEY_RESTART`.
    @inlinable public static var restart: KeyCode { KeyCode(rawValue: 408) }
    /// `KEY_SLOW`.
    @inlinable public static var slow: KeyCode { KeyCode(rawValue: 409) }
    /// `KEY_SHUFFLE`.
    @inlinable public static var shuffle: KeyCode { KeyCode(rawValue: 410) }
    /// `KEY_BREAK`.
    @inlinable public static var `break`: KeyCode { KeyCode(rawValue: 411) }
    /// `KEY_PREVIOUS`.
    @inlinable public static var previous: KeyCode { KeyCode(rawValue: 412) }
    /// `KEY_DIGITS`.
    @inlinable public static var digits: KeyCode { KeyCode(rawValue: 413) }
    /// `KEY_TEEN`.
    @inlinable public static var teen: KeyCode { KeyCode(rawValue: 414) }
    /// `KEY_TWEN`.
    @inlinable public static var twen: KeyCode { KeyCode(rawValue: 415) }
    /// `KEY_VIDEOPHONE`.
    @inlinable public static var videoPhone: KeyCode { KeyCode(rawValue: 416) }
    /// `KEY_GAMES`.
    @inlinable public static var games: KeyCode { KeyCode(rawValue: 417) }
    /// `KEY_ZOOMIN`.
    @inlinable public static var zoomIn: KeyCode { KeyCode(rawValue: 418) }
    /// `KEY_ZOOMOUT`.
    @inlinable public static var zoomOut: KeyCode { KeyCode(rawValue: 419) }
    /// `KEY_ZOOMRESET`.
    @inlinable public static var zoomReset: KeyCode { KeyCode(rawValue: 420) }
    /// `KEY_WORDPROCESSOR`.
    @inlinable public static var wordProcessor: KeyCode { KeyCode(rawValue: 421) }
    /// `KEY_EDITOR`.
    @inlinable public static var editor: KeyCode { KeyCode(rawValue: 422) }
    /// `KEY_SPREADSHEET`.
    @inlinable public static var spreadSheet: KeyCode { KeyCode(rawValue: 423) }
    /// `KEY_GRAPHICSEDITOR`.
    @inlinable public static var graphicsEditor: KeyCode { KeyCode(rawValue: 424) }
    /// `KEY_PRESENTATION`.
    @inlinable public static var presentation: KeyCode { KeyCode(rawValue: 425) }
    /// `KEY_DATABASE`.
    @inlinable public static var database: KeyCode { KeyCode(rawValue: 426) }
    /// `KEY_NEWS`.
    @inlinable public static var news: KeyCode { KeyCode(rawValue: 427) }
    /// `KEY_VOICEMAIL`.
    @inlinable public static var voiceMail: KeyCode { KeyCode(rawValue: 428) }
    /// `KEY_ADDRESSBOOK`.
    @inlinable public static var addressBook: KeyCode { KeyCode(rawValue: 429) }
    /// `KEY_MESSENGER`.
    @inlinable public static var messenger: KeyCode { KeyCode(rawValue: 430) }
    /// `KEY_DISPLAYTOGGLE`.
    @inlinable public static var displayToggle: KeyCode { KeyCode(rawValue: 431) }
    /// `KEY_SPELLCHECK`.
    @inlinable public static var spellCheck: KeyCode { KeyCode(rawValue: 432) }
    /// `KEY_LOGOFF`.
    @inlinable public static var logoff: KeyCode { KeyCode(rawValue: 433) }
    /// `KEY_DOLLAR`.
    @inlinable public static var dollar: KeyCode { KeyCode(rawValue: 434) }
    /// `KEY_EURO`.
    @inlinable public static var euro: KeyCode { KeyCode(rawValue: 435) }
    /// `KEY_FRAMEBACK`.
    @inlinable public static var frameBack: KeyCode { KeyCode(rawValue: 436) }
    /// `KEY_FRAMEFORWARD`.
    @inlinable public static var frameForward: KeyCode { KeyCode(rawValue: 437) }
    /// `KEY_CONTEXT_MENU`.
    @inlinable public static var contextMenu: KeyCode { KeyCode(rawValue: 438) }
    /// `KEY_MEDIA_REPEAT`.
    @inlinable public static var mediaRepeat: KeyCode { KeyCode(rawValue: 439) }
    /// `KEY_10CHANNELSUP`.
    @inlinable public static var key10channelsUp: KeyCode { KeyCode(rawValue: 440) }
    /// `KEY_10CHANNELSDOWN`.
    @inlinable public static var key10channelsDown: KeyCode { KeyCode(rawValue: 441) }
    /// `KEY_IMAGES`.
    @inlinable public static var images: KeyCode { KeyCode(rawValue: 442) }
    /// `KEY_NOTIFICATION_CENTER`.
    @inlinable public static var notificationCenter: KeyCode { KeyCode(rawValue: 444) }
    /// `KEY_PICKUP_PHONE`.
    @inlinable public static var pickupPhone: KeyCode { KeyCode(rawValue: 445) }
    /// `KEY_HANGUP_PHONE`.
    @inlinable public static var hangupPhone: KeyCode { KeyCode(rawValue: 446) }
    /// `KEY_LINK_PHONE`.
    @inlinable public static var linkPhone: KeyCode { KeyCode(rawValue: 447) }
    /// `KEY_DEL_EOL`.
    @inlinable public static var delEol: KeyCode { KeyCode(rawValue: 448) }
    /// `KEY_DEL_EOS`.
    @inlinable public static var delEos: KeyCode { KeyCode(rawValue: 449) }
    /// `KEY_INS_LINE`.
    @inlinable public static var insLine: KeyCode { KeyCode(rawValue: 450) }
    /// `KEY_DEL_LINE`.
    @inlinable public static var delLine: KeyCode { KeyCode(rawValue: 451) }
    /// `KEY_FN`.
    @inlinable public static var fn: KeyCode { KeyCode(rawValue: 464) }
    /// `KEY_FN_ESC`.
    @inlinable public static var fnEscape: KeyCode { KeyCode(rawValue: 465) }
    /// `KEY_FN_F1`.
    @inlinable public static var fnF1: KeyCode { KeyCode(rawValue: 466) }
    /// `KEY_FN_F2`.
    @inlinable public static var fnF2: KeyCode { KeyCode(rawValue: 467) }
    /// `KEY_FN_F3`.
    @inlinable public static var fnF3: KeyCode { KeyCode(rawValue: 468) }
    /// `KEY_FN_F4`.
    @inlinable public static var fnF4: KeyCode { KeyCode(rawValue: 469) }
    /// `KEY_FN_F5`.
    @inlinable public static var fnF5: KeyCode { KeyCode(rawValue: 470) }
    /// `KEY_FN_F6`.
    @inlinable public static var fnF6: KeyCode { KeyCode(rawValue: 471) }
    /// `KEY_FN_F7`.
    @inlinable public static var fnF7: KeyCode { KeyCode(rawValue: 472) }
    /// `KEY_FN_F8`.
    @inlinable public static var fnF8: KeyCode { KeyCode(rawValue: 473) }
    /// `KEY_FN_F9`.
    @inlinable public static var fnF9: KeyCode { KeyCode(rawValue: 474) }
    /// `KEY_FN_F10`.
    @inlinable public static var fnF10: KeyCode { KeyCode(rawValue: 475) }
    /// `KEY_FN_F11`.
    @inlinable public static var fnF11: KeyCode { KeyCode(rawValue: 476) }
    /// `KEY_FN_F12`.
    @inlinable public static var fnF12: KeyCode { KeyCode(rawValue: 477) }
    /// `KEY_FN_1`.
    @inlinable public static var fn1: KeyCode { KeyCode(rawValue: 478) }
    /// `KEY_FN_2`.
    @inlinable public static var fn2: KeyCode { KeyCode(rawValue: 479) }
    /// `KEY_FN_D`.
    @inlinable public static var fnD: KeyCode { KeyCode(rawValue: 480) }
    /// `KEY_FN_E`.
    @inlinable public static var fnE: KeyCode { KeyCode(rawValue: 481) }
    /// `KEY_FN_F`.
    @inlinable public static var fnF: KeyCode { KeyCode(rawValue: 482) }
    /// `KEY_FN_S`.
    @inlinable public static var fnS: KeyCode { KeyCode(rawValue: 483) }
    /// `KEY_FN_B`.
    @inlinable public static var fnB: KeyCode { KeyCode(rawValue: 484) }
    /// `KEY_FN_RIGHT_SHIFT`.
    @inlinable public static var fnRightShift: KeyCode { KeyCode(rawValue: 485) }
    /// `KEY_BRL_DOT1`.
    @inlinable public static var brlDot1: KeyCode { KeyCode(rawValue: 497) }
    /// `KEY_BRL_DOT2`.
    @inlinable public static var brlDot2: KeyCode { KeyCode(rawValue: 498) }
    /// `KEY_BRL_DOT3`.
    @inlinable public static var brlDot3: KeyCode { KeyCode(rawValue: 499) }
    /// `KEY_BRL_DOT4`.
    @inlinable public static var brlDot4: KeyCode { KeyCode(rawValue: 500) }
    /// `KEY_BRL_DOT5`.
    @inlinable public static var brlDot5: KeyCode { KeyCode(rawValue: 501) }
    /// `KEY_BRL_DOT6`.
    @inlinable public static var brlDot6: KeyCode { KeyCode(rawValue: 502) }
    /// `KEY_BRL_DOT7`.
    @inlinable public static var brlDot7: KeyCode { KeyCode(rawValue: 503) }
    /// `KEY_BRL_DOT8`.
    @inlinable public static var brlDot8: KeyCode { KeyCode(rawValue: 504) }
    /// `KEY_BRL_DOT9`.
    @inlinable public static var brlDot9: KeyCode { KeyCode(rawValue: 505) }
    /// `KEY_BRL_DOT10`.
    @inlinable public static var brlDot10: KeyCode { KeyCode(rawValue: 506) }
    /// `KEY_NUMERIC_0`.
    @inlinable public static var numeric0: KeyCode { KeyCode(rawValue: 512) }
    /// `KEY_NUMERIC_1`.
    @inlinable public static var numeric1: KeyCode { KeyCode(rawValue: 513) }
    /// `KEY_NUMERIC_2`.
    @inlinable public static var numeric2: KeyCode { KeyCode(rawValue: 514) }
    /// `KEY_NUMERIC_3`.
    @inlinable public static var numeric3: KeyCode { KeyCode(rawValue: 515) }
    /// `KEY_NUMERIC_4`.
    @inlinable public static var numeric4: KeyCode { KeyCode(rawValue: 516) }
    /// `KEY_NUMERIC_5`.
    @inlinable public static var numeric5: KeyCode { KeyCode(rawValue: 517) }
    /// `KEY_NUMERIC_6`.
    @inlinable public static var numeric6: KeyCode { KeyCode(rawValue: 518) }
    /// `KEY_NUMERIC_7`.
    @inlinable public static var numeric7: KeyCode { KeyCode(rawValue: 519) }
    /// `KEY_NUMERIC_8`.
    @inlinable public static var numeric8: KeyCode { KeyCode(rawValue: 520) }
    /// `KEY_NUMERIC_9`.
    @inlinable public static var numeric9: KeyCode { KeyCode(rawValue: 521) }
    /// `KEY_NUMERIC_STAR`.
    @inlinable public static var numericStar: KeyCode { KeyCode(rawValue: 522) }
    /// `KEY_NUMERIC_POUND`.
    @inlinable public static var numericPound: KeyCode { KeyCode(rawValue: 523) }
    /// `KEY_NUMERIC_A`.
    @inlinable public static var numericA: KeyCode { KeyCode(rawValue: 524) }
    /// `KEY_NUMERIC_B`.
    @inlinable public static var numericB: KeyCode { KeyCode(rawValue: 525) }
    /// `KEY_NUMERIC_C`.
    @inlinable public static var numericC: KeyCode { KeyCode(rawValue: 526) }
    /// `KEY_NUMERIC_D`.
    @inlinable public static var numericD: KeyCode { KeyCode(rawValue: 527) }
    /// `KEY_CAMERA_FOCUS`.
    @inlinable public static var cameraFocus: KeyCode { KeyCode(rawValue: 528) }
    /// `KEY_WPS_BUTTON`.
    @inlinable public static var wpsButton: KeyCode { KeyCode(rawValue: 529) }
    /// `KEY_TOUCHPAD_TOGGLE`.
    @inlinable public static var touchpadToggle: KeyCode { KeyCode(rawValue: 530) }
    /// `KEY_TOUCHPAD_ON`.
    @inlinable public static var touchpadOn: KeyCode { KeyCode(rawValue: 531) }
    /// `KEY_TOUCHPAD_OFF`.
    @inlinable public static var touchpadOff: KeyCode { KeyCode(rawValue: 532) }
    /// `KEY_CAMERA_ZOOMIN`.
    @inlinable public static var cameraZoomIn: KeyCode { KeyCode(rawValue: 533) }
    /// `KEY_CAMERA_ZOOMOUT`.
    @inlinable public static var cameraZoomOut: KeyCode { KeyCode(rawValue: 534) }
    /// `KEY_CAMERA_UP`.
    @inlinable public static var cameraUp: KeyCode { KeyCode(rawValue: 535) }
    /// `KEY_CAMERA_DOWN`.
    @inlinable public static var cameraDown: KeyCode { KeyCode(rawValue: 536) }
    /// `KEY_CAMERA_LEFT`.
    @inlinable public static var cameraLeft: KeyCode { KeyCode(rawValue: 537) }
    /// `KEY_CAMERA_RIGHT`.
    @inlinable public static var cameraRight: KeyCode { KeyCode(rawValue: 538) }
    /// `KEY_ATTENDANT_ON`.
    @inlinable public static var attendantOn: KeyCode { KeyCode(rawValue: 539) }
    /// `KEY_ATTENDANT_OFF`.
    @inlinable public static var attendantOff: KeyCode { KeyCode(rawValue: 540) }
    /// `KEY_ATTENDANT_TOGGLE`.
    @inlinable public static var attendantToggle: KeyCode { KeyCode(rawValue: 541) }
    /// `KEY_LIGHTS_TOGGLE`.
    @inlinable public static var lightsToggle: KeyCode { KeyCode(rawValue: 542) }
    /// `BTN_DPAD_UP`.
    @inlinable public static var btnDpadUp: KeyCode { KeyCode(rawValue: 544) }
    /// `BTN_DPAD_DOWN`.
    @inlinable public static var btnDpadDown: KeyCode { KeyCode(rawValue: 545) }
    /// `BTN_DPAD_LEFT`.
    @inlinable public static var btnDpadLeft: KeyCode { KeyCode(rawValue: 546) }
    /// `BTN_DPAD_RIGHT`.
    @inlinable public static var btnDpadRight: KeyCode { KeyCode(rawValue: 547) }
    /// `KEY_ALS_TOGGLE`.
    @inlinable public static var alsToggle: KeyCode { KeyCode(rawValue: 560) }
    /// `KEY_ROTATE_LOCK_TOGGLE`.
    @inlinable public static var rotateLockToggle: KeyCode { KeyCode(rawValue: 561) }
    /// `KEY_REFRESH_RATE_TOGGLE`.
    @inlinable public static var refreshRateToggle: KeyCode { KeyCode(rawValue: 562) }
    /// `KEY_BUTTONCONFIG`.
    @inlinable public static var buttonConfig: KeyCode { KeyCode(rawValue: 576) }
    /// `KEY_TASKMANAGER`.
    @inlinable public static var taskManager: KeyCode { KeyCode(rawValue: 577) }
    /// `KEY_JOURNAL`.
    @inlinable public static var journal: KeyCode { KeyCode(rawValue: 578) }
    /// `KEY_CONTROLPANEL`.
    @inlinable public static var controlPanel: KeyCode { KeyCode(rawValue: 579) }
    /// `KEY_APPSELECT`.
    @inlinable public static var appSelect: KeyCode { KeyCode(rawValue: 580) }
    /// `KEY_SCREENSAVER`.
    @inlinable public static var screenSaver: KeyCode { KeyCode(rawValue: 581) }
    /// `KEY_VOICECOMMAND`.
    @inlinable public static var voiceCommand: KeyCode { KeyCode(rawValue: 582) }
    /// `KEY_ASSISTANT`.
    @inlinable public static var assistant: KeyCode { KeyCode(rawValue: 583) }
    /// `KEY_KBD_LAYOUT_NEXT`.
    @inlinable public static var kbdLayoutNext: KeyCode { KeyCode(rawValue: 584) }
    /// `KEY_EMOJI_PICKER`.
    @inlinable public static var emojiPicker: KeyCode { KeyCode(rawValue: 585) }
    /// `KEY_DICTATE`.
    @inlinable public static var dictate: KeyCode { KeyCode(rawValue: 586) }
    /// `KEY_BRIGHTNESS_MIN`.
    @inlinable public static var brightnessMin: KeyCode { KeyCode(rawValue: 592) }
    /// `KEY_BRIGHTNESS_MAX`.
    @inlinable public static var brightnessMax: KeyCode { KeyCode(rawValue: 593) }
    /// `KEY_KBDINPUTASSIST_PREV`.
    @inlinable public static var kbdInputAssistPrev: KeyCode { KeyCode(rawValue: 608) }
    /// `KEY_KBDINPUTASSIST_NEXT`.
    @inlinable public static var kbdInputAssistNext: KeyCode { KeyCode(rawValue: 609) }
    /// `KEY_KBDINPUTASSIST_PREVGROUP`.
    @inlinable public static var kbdInputAssistPrevGroup: KeyCode { KeyCode(rawValue: 610) }
    /// `KEY_KBDINPUTASSIST_NEXTGROUP`.
    @inlinable public static var kbdInputAssistNextGroup: KeyCode { KeyCode(rawValue: 611) }
    /// `KEY_KBDINPUTASSIST_ACCEPT`.
    @inlinable public static var kbdInputAssistAccept: KeyCode { KeyCode(rawValue: 612) }
    /// `KEY_KBDINPUTASSIST_CANCEL`.
    @inlinable public static var kbdInputAssistCancel: KeyCode { KeyCode(rawValue: 613) }
    /// `KEY_RIGHT_UP`.
    @inlinable public static var rightUp: KeyCode { KeyCode(rawValue: 614) }
    /// `KEY_RIGHT_DOWN`.
    @inlinable public static var rightDown: KeyCode { KeyCode(rawValue: 615) }
    /// `KEY_LEFT_UP`.
    @inlinable public static var leftUp: KeyCode { KeyCode(rawValue: 616) }
    /// `KEY_LEFT_DOWN`.
    @inlinable public static var leftDown: KeyCode { KeyCode(rawValue: 617) }
    /// `KEY_ROOT_MENU`.
    @inlinable public static var rootMenu: KeyCode { KeyCode(rawValue: 618) }
    /// `KEY_MEDIA_TOP_MENU`.
    @inlinable public static var mediaTopMenu: KeyCode { KeyCode(rawValue: 619) }
    /// `KEY_NUMERIC_11`.
    @inlinable public static var numeric11: KeyCode { KeyCode(rawValue: 620) }
    /// `KEY_NUMERIC_12`.
    @inlinable public static var numeric12: KeyCode { KeyCode(rawValue: 621) }
    /// `KEY_AUDIO_DESC`.
    @inlinable public static var audioDesc: KeyCode { KeyCode(rawValue: 622) }
    /// `KEY_3D_MODE`.
    @inlinable public static var key3dMode: KeyCode { KeyCode(rawValue: 623) }
    /// `KEY_NEXT_FAVORITE`.
    @inlinable public static var nextFavorite: KeyCode { KeyCode(rawValue: 624) }
    /// `KEY_STOP_RECORD`.
    @inlinable public static var stopRecord: KeyCode { KeyCode(rawValue: 625) }
    /// `KEY_PAUSE_RECORD`.
    @inlinable public static var pauseRecord: KeyCode { KeyCode(rawValue: 626) }
    /// `KEY_VOD`.
    @inlinable public static var vod: KeyCode { KeyCode(rawValue: 627) }
    /// `KEY_UNMUTE`.
    @inlinable public static var unmute: KeyCode { KeyCode(rawValue: 628) }
    /// `KEY_FASTREVERSE`.
    @inlinable public static var fastReverse: KeyCode { KeyCode(rawValue: 629) }
    /// `KEY_SLOWREVERSE`.
    @inlinable public static var slowReverse: KeyCode { KeyCode(rawValue: 630) }
    /// `KEY_DATA`.
    @inlinable public static var data: KeyCode { KeyCode(rawValue: 631) }
    /// `KEY_ONSCREEN_KEYBOARD`.
    @inlinable public static var onscreenKeyboard: KeyCode { KeyCode(rawValue: 632) }
    /// `KEY_PRIVACY_SCREEN_TOGGLE`.
    @inlinable public static var privacyScreenToggle: KeyCode { KeyCode(rawValue: 633) }
    /// `KEY_SELECTIVE_SCREENSHOT`.
    @inlinable public static var selectiveScreenshot: KeyCode { KeyCode(rawValue: 634) }
    /// `KEY_NEXT_ELEMENT`.
    @inlinable public static var nextElement: KeyCode { KeyCode(rawValue: 635) }
    /// `KEY_PREVIOUS_ELEMENT`.
    @inlinable public static var previousElement: KeyCode { KeyCode(rawValue: 636) }
    /// `KEY_AUTOPILOT_ENGAGE_TOGGLE`.
    @inlinable public static var autopilotEngageToggle: KeyCode { KeyCode(rawValue: 637) }
    /// `KEY_MARK_WAYPOINT`.
    @inlinable public static var markWaypoint: KeyCode { KeyCode(rawValue: 638) }
    /// `KEY_SOS`.
    @inlinable public static var sos: KeyCode { KeyCode(rawValue: 639) }
    /// `KEY_NAV_CHART`.
    @inlinable public static var navChart: KeyCode { KeyCode(rawValue: 640) }
    /// `KEY_FISHING_CHART`.
    @inlinable public static var fishingChart: KeyCode { KeyCode(rawValue: 641) }
    /// `KEY_SINGLE_RANGE_RADAR`.
    @inlinable public static var singleRangeRadar: KeyCode { KeyCode(rawValue: 642) }
    /// `KEY_DUAL_RANGE_RADAR`.
    @inlinable public static var dualRangeRadar: KeyCode { KeyCode(rawValue: 643) }
    /// `KEY_RADAR_OVERLAY`.
    @inlinable public static var radarOverlay: KeyCode { KeyCode(rawValue: 644) }
    /// `KEY_TRADITIONAL_SONAR`.
    @inlinable public static var traditionalSonar: KeyCode { KeyCode(rawValue: 645) }
    /// `KEY_CLEARVU_SONAR`.
    @inlinable public static var clearvuSonar: KeyCode { KeyCode(rawValue: 646) }
    /// `KEY_SIDEVU_SONAR`.
    @inlinable public static var sidevuSonar: KeyCode { KeyCode(rawValue: 647) }
    /// `KEY_NAV_INFO`.
    @inlinable public static var navInfo: KeyCode { KeyCode(rawValue: 648) }
    /// `KEY_BRIGHTNESS_MENU`.
    @inlinable public static var brightnessMenu: KeyCode { KeyCode(rawValue: 649) }
    /// `KEY_MACRO1`.
    @inlinable public static var macro1: KeyCode { KeyCode(rawValue: 656) }
    /// `KEY_MACRO2`.
    @inlinable public static var macro2: KeyCode { KeyCode(rawValue: 657) }
    /// `KEY_MACRO3`.
    @inlinable public static var macro3: KeyCode { KeyCode(rawValue: 658) }
    /// `KEY_MACRO4`.
    @inlinable public static var macro4: KeyCode { KeyCode(rawValue: 659) }
    /// `KEY_MACRO5`.
    @inlinable public static var macro5: KeyCode { KeyCode(rawValue: 660) }
    /// `KEY_MACRO6`.
    @inlinable public static var macro6: KeyCode { KeyCode(rawValue: 661) }
    /// `KEY_MACRO7`.
    @inlinable public static var macro7: KeyCode { KeyCode(rawValue: 662) }
    /// `KEY_MACRO8`.
    @inlinable public static var macro8: KeyCode { KeyCode(rawValue: 663) }
    /// `KEY_MACRO9`.
    @inlinable public static var macro9: KeyCode { KeyCode(rawValue: 664) }
    /// `KEY_MACRO10`.
    @inlinable public static var macro10: KeyCode { KeyCode(rawValue: 665) }
    /// `KEY_MACRO11`.
    @inlinable public static var macro11: KeyCode { KeyCode(rawValue: 666) }
    /// `KEY_MACRO12`.
    @inlinable public static var macro12: KeyCode { KeyCode(rawValue: 667) }
    /// `KEY_MACRO13`.
    @inlinable public static var macro13: KeyCode { KeyCode(rawValue: 668) }
    /// `KEY_MACRO14`.
    @inlinable public static var macro14: KeyCode { KeyCode(rawValue: 669) }
    /// `KEY_MACRO15`.
    @inlinable public static var macro15: KeyCode { KeyCode(rawValue: 670) }
    /// `KEY_MACRO16`.
    @inlinable public static var macro16: KeyCode { KeyCode(rawValue: 671) }
    /// `KEY_MACRO17`.
    @inlinable public static var macro17: KeyCode { KeyCode(rawValue: 672) }
    /// `KEY_MACRO18`.
    @inlinable public static var macro18: KeyCode { KeyCode(rawValue: 673) }
    /// `KEY_MACRO19`.
    @inlinable public static var macro19: KeyCode { KeyCode(rawValue: 674) }
    /// `KEY_MACRO20`.
    @inlinable public static var macro20: KeyCode { KeyCode(rawValue: 675) }
    /// `KEY_MACRO21`.
    @inlinable public static var macro21: KeyCode { KeyCode(rawValue: 676) }
    /// `KEY_MACRO22`.
    @inlinable public static var macro22: KeyCode { KeyCode(rawValue: 677) }
    /// `KEY_MACRO23`.
    @inlinable public static var macro23: KeyCode { KeyCode(rawValue: 678) }
    /// `KEY_MACRO24`.
    @inlinable public static var macro24: KeyCode { KeyCode(rawValue: 679) }
    /// `KEY_MACRO25`.
    @inlinable public static var macro25: KeyCode { KeyCode(rawValue: 680) }
    /// `KEY_MACRO26`.
    @inlinable public static var macro26: KeyCode { KeyCode(rawValue: 681) }
    /// `KEY_MACRO27`.
    @inlinable public static var macro27: KeyCode { KeyCode(rawValue: 682) }
    /// `KEY_MACRO28`.
    @inlinable public static var macro28: KeyCode { KeyCode(rawValue: 683) }
    /// `KEY_MACRO29`.
    @inlinable public static var macro29: KeyCode { KeyCode(rawValue: 684) }
    /// `KEY_MACRO30`.
    @inlinable public static var macro30: KeyCode { KeyCode(rawValue: 685) }
    /// `KEY_MACRO_RECORD_START`.
    @inlinable public static var macroRecordStart: KeyCode { KeyCode(rawValue: 688) }
    /// `KEY_MACRO_RECORD_STOP`.
    @inlinable public static var macroRecordStop: KeyCode { KeyCode(rawValue: 689) }
    /// `KEY_MACRO_PRESET_CYCLE`.
    @inlinable public static var macroPresetCycle: KeyCode { KeyCode(rawValue: 690) }
    /// `KEY_MACRO_PRESET1`.
    @inlinable public static var macroPreset1: KeyCode { KeyCode(rawValue: 691) }
    /// `KEY_MACRO_PRESET2`.
    @inlinable public static var macroPreset2: KeyCode { KeyCode(rawValue: 692) }
    /// `KEY_MACRO_PRESET3`.
    @inlinable public static var macroPreset3: KeyCode { KeyCode(rawValue: 693) }
    /// `KEY_KBD_LCD_MENU1`.
    @inlinable public static var kbdLcdMenu1: KeyCode { KeyCode(rawValue: 696) }
    /// `KEY_KBD_LCD_MENU2`.
    @inlinable public static var kbdLcdMenu2: KeyCode { KeyCode(rawValue: 697) }
    /// `KEY_KBD_LCD_MENU3`.
    @inlinable public static var kbdLcdMenu3: KeyCode { KeyCode(rawValue: 698) }
    /// `KEY_KBD_LCD_MENU4`.
    @inlinable public static var kbdLcdMenu4: KeyCode { KeyCode(rawValue: 699) }
    /// `KEY_KBD_LCD_MENU5`.
    @inlinable public static var kbdLcdMenu5: KeyCode { KeyCode(rawValue: 700) }
    /// `BTN_TRIGGER_HAPPY1`.
    @inlinable public static var btnTriggerHappy1: KeyCode { KeyCode(rawValue: 704) }
    /// `BTN_TRIGGER_HAPPY2`.
    @inlinable public static var btnTriggerHappy2: KeyCode { KeyCode(rawValue: 705) }
    /// `BTN_TRIGGER_HAPPY3`.
    @inlinable public static var btnTriggerHappy3: KeyCode { KeyCode(rawValue: 706) }
    /// `BTN_TRIGGER_HAPPY4`.
    @inlinable public static var btnTriggerHappy4: KeyCode { KeyCode(rawValue: 707) }
    /// `BTN_TRIGGER_HAPPY5`.
    @inlinable public static var btnTriggerHappy5: KeyCode { KeyCode(rawValue: 708) }
    /// `BTN_TRIGGER_HAPPY6`.
    @inlinable public static var btnTriggerHappy6: KeyCode { KeyCode(rawValue: 709) }
    /// `BTN_TRIGGER_HAPPY7`.
    @inlinable public static var btnTriggerHappy7: KeyCode { KeyCode(rawValue: 710) }
    /// `BTN_TRIGGER_HAPPY8`.
    @inlinable public static var btnTriggerHappy8: KeyCode { KeyCode(rawValue: 711) }
    /// `BTN_TRIGGER_HAPPY9`.
    @inlinable public static var btnTriggerHappy9: KeyCode { KeyCode(rawValue: 712) }
    /// `BTN_TRIGGER_HAPPY10`.
    @inlinable public static var btnTriggerHappy10: KeyCode { KeyCode(rawValue: 713) }
    /// `BTN_TRIGGER_HAPPY11`.
    @inlinable public static var btnTriggerHappy11: KeyCode { KeyCode(rawValue: 714) }
    /// `BTN_TRIGGER_HAPPY12`.
    @inlinable public static var btnTriggerHappy12: KeyCode { KeyCode(rawValue: 715) }
    /// `BTN_TRIGGER_HAPPY13`.
    @inlinable public static var btnTriggerHappy13: KeyCode { KeyCode(rawValue: 716) }
    /// `BTN_TRIGGER_HAPPY14`.
    @inlinable public static var btnTriggerHappy14: KeyCode { KeyCode(rawValue: 717) }
    /// `BTN_TRIGGER_HAPPY15`.
    @inlinable public static var btnTriggerHappy15: KeyCode { KeyCode(rawValue: 718) }
    /// `BTN_TRIGGER_HAPPY16`.
    @inlinable public static var btnTriggerHappy16: KeyCode { KeyCode(rawValue: 719) }
    /// `BTN_TRIGGER_HAPPY17`.
    @inlinable public static var btnTriggerHappy17: KeyCode { KeyCode(rawValue: 720) }
    /// `BTN_TRIGGER_HAPPY18`.
    @inlinable public static var btnTriggerHappy18: KeyCode { KeyCode(rawValue: 721) }
    /// `BTN_TRIGGER_HAPPY19`.
    @inlinable public static var btnTriggerHappy19: KeyCode { KeyCode(rawValue: 722) }
    /// `BTN_TRIGGER_HAPPY20`.
    @inlinable public static var btnTriggerHappy20: KeyCode { KeyCode(rawValue: 723) }
    /// `BTN_TRIGGER_HAPPY21`.
    @inlinable public static var btnTriggerHappy21: KeyCode { KeyCode(rawValue: 724) }
    /// `BTN_TRIGGER_HAPPY22`.
    @inlinable public static var btnTriggerHappy22: KeyCode { KeyCode(rawValue: 725) }
    /// `BTN_TRIGGER_HAPPY23`.
    @inlinable public static var btnTriggerHappy23: KeyCode { KeyCode(rawValue: 726) }
    /// `BTN_TRIGGER_HAPPY24`.
    @inlinable public static var btnTriggerHappy24: KeyCode { KeyCode(rawValue: 727) }
    /// `BTN_TRIGGER_HAPPY25`.
    @inlinable public static var btnTriggerHappy25: KeyCode { KeyCode(rawValue: 728) }
    /// `BTN_TRIGGER_HAPPY26`.
    @inlinable public static var btnTriggerHappy26: KeyCode { KeyCode(rawValue: 729) }
    /// `BTN_TRIGGER_HAPPY27`.
    @inlinable public static var btnTriggerHappy27: KeyCode { KeyCode(rawValue: 730) }
    /// `BTN_TRIGGER_HAPPY28`.
    @inlinable public static var btnTriggerHappy28: KeyCode { KeyCode(rawValue: 731) }
    /// `BTN_TRIGGER_HAPPY29`.
    @inlinable public static var btnTriggerHappy29: KeyCode { KeyCode(rawValue: 732) }
    /// `BTN_TRIGGER_HAPPY30`.
    @inlinable public static var btnTriggerHappy30: KeyCode { KeyCode(rawValue: 733) }
    /// `BTN_TRIGGER_HAPPY31`.
    @inlinable public static var btnTriggerHappy31: KeyCode { KeyCode(rawValue: 734) }
    /// `BTN_TRIGGER_HAPPY32`.
    @inlinable public static var btnTriggerHappy32: KeyCode { KeyCode(rawValue: 735) }
    /// `BTN_TRIGGER_HAPPY33`.
    @inlinable public static var btnTriggerHappy33: KeyCode { KeyCode(rawValue: 736) }
    /// `BTN_TRIGGER_HAPPY34`.
    @inlinable public static var btnTriggerHappy34: KeyCode { KeyCode(rawValue: 737) }
    /// `BTN_TRIGGER_HAPPY35`.
    @inlinable public static var btnTriggerHappy35: KeyCode { KeyCode(rawValue: 738) }
    /// `BTN_TRIGGER_HAPPY36`.
    @inlinable public static var btnTriggerHappy36: KeyCode { KeyCode(rawValue: 739) }
    /// `BTN_TRIGGER_HAPPY37`.
    @inlinable public static var btnTriggerHappy37: KeyCode { KeyCode(rawValue: 740) }
    /// `BTN_TRIGGER_HAPPY38`.
    @inlinable public static var btnTriggerHappy38: KeyCode { KeyCode(rawValue: 741) }
    /// `BTN_TRIGGER_HAPPY39`.
    @inlinable public static var btnTriggerHappy39: KeyCode { KeyCode(rawValue: 742) }
    /// `BTN_TRIGGER_HAPPY40`.
    @inlinable public static var btnTriggerHappy40: KeyCode { KeyCode(rawValue: 743) }
    /// `REL_X`.
    @inlinable public static var relX: KeyCode { KeyCode(rawValue: 800) }
    /// `REL_Y`.
    @inlinable public static var relY: KeyCode { KeyCode(rawValue: 801) }
    /// `REL_Z`.
    @inlinable public static var relZ: KeyCode { KeyCode(rawValue: 802) }
    /// `REL_RX`.
    @inlinable public static var relRx: KeyCode { KeyCode(rawValue: 803) }
    /// `REL_RY`.
    @inlinable public static var relRy: KeyCode { KeyCode(rawValue: 804) }
    /// `REL_RZ`.
    @inlinable public static var relRz: KeyCode { KeyCode(rawValue: 805) }
    /// `REL_HWHEEL`.
    @inlinable public static var relHwheel: KeyCode { KeyCode(rawValue: 806) }
    /// `REL_DIAL`.
    @inlinable public static var relDial: KeyCode { KeyCode(rawValue: 807) }
    /// `REL_WHEEL`.
    @inlinable public static var relWheel: KeyCode { KeyCode(rawValue: 808) }
    /// `REL_MISC`.
    @inlinable public static var relMisc: KeyCode { KeyCode(rawValue: 809) }
    /// `REL_WHEEL_HI_RES`.
    @inlinable public static var relWheelHiRes: KeyCode { KeyCode(rawValue: 811) }
    /// `REL_HWHEEL_HI_RES`.
    @inlinable public static var relHwheelHiRes: KeyCode { KeyCode(rawValue: 812) }
    /// `SW_LID`.
    @inlinable public static var swLid: KeyCode { KeyCode(rawValue: 768) }
    /// `SW_TABLET_MODE`.
    @inlinable public static var swTabletMode: KeyCode { KeyCode(rawValue: 769) }
    /// `SW_HEADPHONE_INSERT`.
    @inlinable public static var swHeadphoneInsert: KeyCode { KeyCode(rawValue: 770) }
    /// `SW_RFKILL_ALL`.
    @inlinable public static var swRfkillAll: KeyCode { KeyCode(rawValue: 771) }
    /// `SW_MICROPHONE_INSERT`.
    @inlinable public static var swMicrophoneInsert: KeyCode { KeyCode(rawValue: 772) }
    /// `SW_DOCK`.
    @inlinable public static var swDock: KeyCode { KeyCode(rawValue: 773) }
    /// `SW_LINEOUT_INSERT`.
    @inlinable public static var swLineOutInsert: KeyCode { KeyCode(rawValue: 774) }
    /// `SW_JACK_PHYSICAL_INSERT`.
    @inlinable public static var swJackPhysicalInsert: KeyCode { KeyCode(rawValue: 775) }
    /// `SW_VIDEOOUT_INSERT`.
    @inlinable public static var swVideoOutInsert: KeyCode { KeyCode(rawValue: 776) }
    /// `SW_CAMERA_LENS_COVER`.
    @inlinable public static var swCameraLensCover: KeyCode { KeyCode(rawValue: 777) }
    /// `SW_KEYPAD_SLIDE`.
    @inlinable public static var swKeypadSlide: KeyCode { KeyCode(rawValue: 778) }
    /// `SW_FRONT_PROXIMITY`.
    @inlinable public static var swFrontProximity: KeyCode { KeyCode(rawValue: 779) }
    /// `SW_ROTATE_LOCK`.
    @inlinable public static var swRotateLock: KeyCode { KeyCode(rawValue: 780) }
    /// `SW_LINEIN_INSERT`.
    @inlinable public static var swLineInInsert: KeyCode { KeyCode(rawValue: 781) }
    /// `SW_MUTE_DEVICE`.
    @inlinable public static var swMuteDevice: KeyCode { KeyCode(rawValue: 782) }
    /// `SW_PEN_INSERTED`.
    @inlinable public static var swPenInserted: KeyCode { KeyCode(rawValue: 783) }
    /// `SW_MACHINE_COVER`.
    @inlinable public static var swMachineCover: KeyCode { KeyCode(rawValue: 784) }

    /// The header's second names for some codes, and its names for the start of a range.
    static let aliases: [String: UInt16] = [
        "KEY_HANGUEL": 122,
        "KEY_SCREENLOCK": 152,
        "KEY_DIRECTION": 153,
        "KEY_DASHBOARD": 204,
        "KEY_BRIGHTNESS_ZERO": 244,
        "KEY_WIMAX": 246,
        "BTN_MISC": 256,
        "BTN_MOUSE": 272,
        "BTN_JOYSTICK": 288,
        "BTN_GAMEPAD": 304,
        "BTN_A": 304,
        "BTN_B": 305,
        "BTN_X": 307,
        "BTN_Y": 308,
        "BTN_DIGI": 320,
        "BTN_WHEEL": 336,
        "KEY_ZOOM": 372,
        "KEY_SCREEN": 375,
        "KEY_BRIGHTNESS_TOGGLE": 431,
        "BTN_TRIGGER_HAPPY": 704,
        "KEY_MIN_INTERESTING": 113,
        "SW_RADIO": 3,
    ]
}
